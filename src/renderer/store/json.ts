import { sameJson } from '../../../engine/config/same-json.js'

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}

/**
 * `next`, built from the parts of `old` that it leaves as they were. What shows such a part need not render again,
 * and the undo history holds a long list of exclusions once.
 */
export function keepUnchanged<Value>(old: unknown, next: Value): Value {
  if (!isContainer(old) || !isContainer(next)) return next
  if (sameJson(old, next)) return old as Value
  const keep = (key: string | number, part: unknown): unknown =>
    Object.hasOwn(old, key) ? keepUnchanged(old[key], part) : part
  if (Array.isArray(next)) return next.map((part, at) => keep(at, part)) as Value
  return Object.fromEntries(Object.entries(next).map(([key, part]) => [key, keep(key, part)])) as Value
}
