import path from 'node:path'
import { BatchscopeError } from '../errors/errors.js'
import { nameIn } from '../hosted/names.js'
import { parseReference, type CodeReference } from '../hosted/reference.js'

/** The file and the name that `FILE.py:NAME` means in `cwd`. It runs nothing. */
export async function targetAt(location: string, cwd = '.'): Promise<Required<CodeReference>> {
  const reference = parseReference(path.resolve(cwd, location.trim()))
  if (reference) return { file: reference.file, name: await nameIn(reference) }
  throw new BatchscopeError('USAGE', `Cannot adopt ${location}.\nName a loader in a file, as in train.py:loader.`)
}
