import { existsSync } from 'node:fs'
import { BatchscopeError } from '../errors/errors.js'
import { isWithin, realLocation } from './places.js'

/** `datasetPath` is a file, a folder, or a pattern whose files lie under `root`. */
export async function refuseInsideDataset(target: string, datasetPath: string, root: string): Promise<void> {
  const dataset = existsSync(datasetPath) ? datasetPath : root
  if (!isWithin(dataset, target) && !isWithin(await realLocation(dataset), await realLocation(target))) return
  throw new BatchscopeError(
    'USAGE',
    `Cannot write ${target}: it is inside the dataset, which Batchscope never changes.\nChoose a place outside ${dataset}.`,
    { path: target },
  )
}
