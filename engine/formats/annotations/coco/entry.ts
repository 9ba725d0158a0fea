import { parseJson } from '../../table/json.js'
import { quoted } from '../faults.js'

export type Members = Record<string, unknown>

export function isMembers(value: unknown): value is Members {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

const isRounded = (id: unknown): boolean => typeof id === 'number' && Math.abs(id) > Number.MAX_SAFE_INTEGER

/** Our own parser is slower, but keeps long ids exact, takes Python's NaN and says what is wrong. */
export function parseEntry(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text)
    if (!isMembers(value) || !(isRounded(value.id) || isRounded(value.image_id))) return value
  } catch {
    // Left to the parser below.
  }
  return parseJson(text)
}

export type Id = number | string

/** Some tools write an id as a number in one list and as text in another. Numbers are the quicker to look up. */
export function idOf(value: unknown): Id | undefined {
  if (typeof value === 'string')
    return String(Number(value)) === value && !isRounded(Number(value)) ? Number(value) : value
  return typeof value === 'number' ? value : typeof value === 'bigint' ? idOf(String(value)) : undefined
}

export function nameOfEntry({ id }: Members, number?: number): string {
  const place = number === undefined ? '' : `entry ${number} of "annotations"`
  if (id === undefined) return place || 'an annotation'
  return `annotation ${quoted(id)}${place && ` (${place})`}`
}
