import { existsSync } from 'node:fs'
import path from 'node:path'
import { BatchscopeError } from '../errors/errors.js'
import { parseReference } from '../hosted/reference.js'
import { isWithin, realLocation } from '../runtime/paths.js'
import { isUrl } from '../storage/location.js'

/** `datasetPath` is a file, a folder, or a pattern whose files lie under `root`. */
export async function refuseInsideDataset(target: string, datasetPath: string, root: string): Promise<void> {
  if (isUrl(datasetPath)) return
  const code = parseReference(datasetPath)
  if (code) {
    // Beside a script is where its user keeps results. `root` differs where the data's own folder is known.
    datasetPath = root === path.dirname(code.file) || root === datasetPath ? code.file : root
  }
  const isPattern = !existsSync(datasetPath)
  const dataset = isPattern ? root : datasetPath
  const [realDataset, realTarget] = await Promise.all([realLocation(dataset), realLocation(target)])
  if (!isWithin(dataset, target) && !isWithin(realDataset, realTarget)) return
  // A pattern such as `shards/*.tar` covers one folder's own files, so a folder beside them is no part of it.
  const namesOneFolder = isPattern && path.dirname(datasetPath) === root && !datasetPath.includes('**')
  const amongItsFiles =
    realTarget === realDataset || (path.dirname(realTarget) === realDataset && path.extname(target) !== '')
  if (namesOneFolder && path.extname(datasetPath) !== '' && !amongItsFiles) return
  throw new BatchscopeError(
    'USAGE',
    `Cannot write ${target}: it is inside the dataset, which Batchscope never changes.\nChoose a place outside ${dataset}.`,
    { path: target },
  )
}
