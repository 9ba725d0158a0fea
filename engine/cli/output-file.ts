import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../errors/errors.js'
import { refuseInsideDataset } from '../export/dataset-guard.js'
import { isFolder } from '../runtime/paths.js'

/**
 * Checks a file that is about to be written, and makes its folder. Call it first, so that no long run is wasted.
 * `root` is the source's, under which the files of a pattern lie.
 */
export async function prepareOutput(location: string, dataset: string, root: string): Promise<string> {
  const file = path.resolve(location)
  if (await isFolder(file)) throw new BatchscopeError('USAGE', `Cannot write ${file}: it is a folder.\nName a file.`)
  await refuseInsideDataset(file, dataset, root)
  await mkdir(path.dirname(file), { recursive: true })
  return file
}
