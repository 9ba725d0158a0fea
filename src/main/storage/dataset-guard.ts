import { stat } from 'node:fs/promises'
import { BatchscopeError } from '../../../engine/errors/errors.js'
import { isWithin, realLocation } from '../../../engine/export/places.js'

/** `datasetPath` is a file, a folder, or a pattern whose files lie under `root`. */
export async function refuseInsideDataset(target: string, datasetPath: string, root: string): Promise<void> {
  const exists = await stat(datasetPath).then(Boolean, () => false)
  const dataset = await realLocation(exists ? datasetPath : root)
  if (!isWithin(dataset, await realLocation(target))) return
  throw new BatchscopeError(
    'USAGE',
    `Cannot save ${target}: Batchscope never writes inside a dataset.\nChoose a place outside ${dataset}.`,
    { path: target },
  )
}
