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
