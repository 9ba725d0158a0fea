import { sameJson } from '../../../engine/config/same-json.js'

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Keys or ops. A list of numbers, such as a mean, is one value. */
function isItemList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.every((item) => typeof item !== 'number')
}

function revertList(before: unknown[], after: unknown[], now: unknown[]): unknown[] {
  const textOf = (item: unknown): string => JSON.stringify(item)
  const [had, got, has] = [before, after, now].map((list) => new Set(list.map(textOf)))
  const added = new Set([...got].filter((item) => !had.has(item)))
  const removed = before.filter((item) => !got.has(textOf(item)) && !has.has(textOf(item)))
  // What took an item's place has been edited since, and the two must not stand side by side.
  if (removed.length > 0 && [...added].some((item) => !has.has(item))) return now
  if (removed.length === added.size) return now.map((item) => (added.has(textOf(item)) ? removed.shift() : item))
  return [...now.filter((item) => !added.has(textOf(item))), ...removed]
}

/** `now`, without the edit that once made `after` from `before`. What was edited since then stays. */
export function reverted(before: unknown, after: unknown, now: unknown): unknown {
  if (sameJson(before, after)) return now
  if (sameJson(after, now)) return before
  if (isItemList(before ?? []) && isItemList(after) && isItemList(now)) {
    return revertList((before ?? []) as unknown[], after, now)
  }
  if (!isRecord(before ?? {}) || !isRecord(after) || !isRecord(now)) return now
  const [had, got, has] = [before ?? {}, after, now].map((record) => new Map(Object.entries(record)))
  const keys = [...new Set([...has.keys(), ...had.keys()])]
  const entries = keys.map((key) => [key, reverted(had.get(key), got.get(key), has.get(key))] as const)
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}
