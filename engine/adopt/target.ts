import path from 'node:path'
import { BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import { nameIn } from '../hosted/names.js'
import { parseReference, type CodeReference } from '../hosted/reference.js'

/** The file and the name that `FILE.py:NAME` means in `cwd`. It runs nothing. */
export async function targetAt(location: string, cwd = '.'): Promise<Required<CodeReference>> {
  const reference = parseReference(path.resolve(cwd, location.trim()))
  if (!reference) {
    throw new BatchscopeError('USAGE', `Cannot adopt ${location}.\nName a loader in a file, as in train.py:loader.`)
  }
  const name = await nameIn(reference).catch((error: unknown) => {
    // Without its readings, which would offer to open a name and not to adopt it.
    const { code, message } = toBatchscopeError(error)
    throw new BatchscopeError(code, message, { path: reference.file })
  })
  return { file: reference.file, name }
}
