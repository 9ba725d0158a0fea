import { stat } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../../../engine/errors/errors.js'
import { realLocation } from './write-file.js'

/** `datasetPath` is a file, a folder, or a pattern whose files lie under `root`. */
export async function refuseInsideDataset(target: string, datasetPath: string, root: string): Promise<void> {
  const exists = await stat(datasetPath).then(Boolean, () => false)
  const dataset = await realLocation(exists ? datasetPath : root)
  const relative = path.relative(dataset, await realLocation(target))
  if (relative.split(path.sep)[0] === '..' || path.isAbsolute(relative)) return
  throw new BatchscopeError(
    'USAGE',
    `Cannot save ${target}: Batchscope never writes inside a dataset.\nChoose a place outside ${dataset}.`,
    { path: target },
  )
}
