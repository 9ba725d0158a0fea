import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../errors/errors.js'
import { isFolder, isWithin, realLocation } from '../export/places.js'

/** Checks a file that is about to be written, and makes its folder. Call it first, so that no long run is wasted. */
export async function prepareOutput(location: string, dataset: string): Promise<string> {
  const file = path.resolve(location)
  if (await isFolder(file)) throw new BatchscopeError('USAGE', `Cannot write ${file}: it is a folder.\nName a file.`)
  if (isWithin(dataset, file) || isWithin(await realLocation(dataset), await realLocation(file))) {
    throw new BatchscopeError(
      'USAGE',
      `Cannot write ${file}: it is inside the dataset, which Batchscope never changes.\nChoose a place outside ${dataset}.`,
    )
  }
  await mkdir(path.dirname(file), { recursive: true })
  return file
}
