import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'

const FETCH_AGAIN = 'Download, copy or export the file again.'

export function corruptError(file: string, cause: string, fix = FETCH_AGAIN): BatchscopeError {
  return new BatchscopeError('DATA_CORRUPT', `Cannot read ${file}: ${cause}.\n${fix}`, { path: file })
}

export function truncatedError(file: string, cause: string): BatchscopeError {
  const message = `Cannot read ${file}: it is truncated (${cause}).\n${FETCH_AGAIN}`
  return new BatchscopeError('DATA_TRUNCATED', message, { path: file })
}

export function unsupportedError(file: string, cause: string, fix: string): BatchscopeError {
  return new BatchscopeError('FORMAT_UNSUPPORTED', `Cannot read ${file}: ${cause}.\n${fix}`, { path: file })
}

export function changedError(file: string, how: 'changed' | 'was moved or deleted'): BatchscopeError {
  const message = `${file} ${how} after the dataset was opened.\nOpen the dataset again.`
  return new BatchscopeError('SOURCE_CHANGED', message, { path: file })
}

/** Files that cannot be one dataset. `cause` says how they differ. */
export function ambiguousError(root: string, cause: string, fix: string): BatchscopeError {
  return new BatchscopeError('FORMAT_AMBIGUOUS', `Cannot open ${root} as one dataset: ${cause}.\n${fix}`, {
    path: root,
  })
}

export function lostDriveError(file: string, folder: string): BatchscopeError {
  const message =
    `Cannot read ${file}: ${folder} is gone or empty, as when a drive is lost.\n` +
    'Check that its drive is mounted. If the data was moved, open it where it is now.'
  return new BatchscopeError('MACHINE_FAULT', message, { path: file })
}

/** `place` is the folder or archive that holds the names. */
export function misnamedError(place: string, names: readonly string[]): BatchscopeError {
  const fix = 'Rename the files, as "convmv -r -f cp1252 -t utf8 --notest FOLDER" does for names from Windows.'
  return unsupportedError(place, `it holds names that are not UTF-8: ${listOf(names, 3)}`, fix)
}
