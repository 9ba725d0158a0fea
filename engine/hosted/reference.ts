import { BatchscopeError } from '../errors/errors.js'

/** `FILE.py:NAME`: a Dataset or a DataLoader in the user's own Python file, or a function that returns one. */
export interface CodeReference {
  file: string
  /** Absent where only the file was given. */
  name?: string
}

const REFERENCE = /^(.+\.[pP][yY])(?::([^:\\/]*))?$/s

/** Undefined for any other path. It reads nothing, so the page may call it too. */
export function parseReference(location: string): CodeReference | undefined {
  const match = REFERENCE.exec(location)
  if (!match) return undefined
  const name = match.at(2)?.trim().replace(/\(\)$/, '')
  return { file: match[1], ...(name && { name }) }
}

/** The value of `dataset.format`, which never needs to be given. */
export const CODE_FORMAT = 'python'

/** The Python code that a config's `dataset` names, if it does. */
export function codeOf({ path, format = CODE_FORMAT }: { path: string; format?: string }): CodeReference | undefined {
  return format === CODE_FORMAT ? parseReference(path) : undefined
}

/** For a Dataset that comes with no DataLoader. */
export const DATASET_BATCH_SIZE = 32

/** Our loader would give the same draws of the user's random transforms in every epoch. */
export function ownLoaderError(location: string): BatchscopeError {
  return new BatchscopeError(
    'USAGE',
    `${location} is Python code, which only its own DataLoader loads.\n` +
      'Open it in the app, or with inspect, head, check, run or tune. "batchscope adopt" turns it into a loader.json.',
  )
}
