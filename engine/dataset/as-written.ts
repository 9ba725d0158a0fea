/*
 * JavaScript's values cannot tell 1.0 from 1, and put keys that are whole numbers first. A text that is made from nested
 * values must have them as Python would, so whoever reads a list or an object notes here what was lost.
 */

export interface Spelling {
  /** The keys or positions of floats, at least of those that are whole, or true for all. */
  floats?: (string | number)[] | true
  /** The keys in their stored order. */
  order?: string[]
}

const spellings = new WeakMap<object, Spelling>()

export function noteSpelling<T extends object>(container: T, spelling: Spelling | undefined): T {
  if (spelling) spellings.set(container, spelling)
  return container
}

export function spellingOf(container: object): Spelling | undefined {
  return spellings.get(container)
}

/** For a row or a sample that is made anew from another. */
export function spelledAs<T extends object>(original: object, remade: T): T {
  return noteSpelling(remade, spellings.get(original))
}

/** Adds a float to a container's note. */
export function noteFloat(container: object, key: string): void {
  const { floats = [], order } = spellings.get(container) ?? {}
  if (floats !== true) spellings.set(container, { floats: [...floats, key], order })
}

/** Whether an object might move this key to its front. */
export function mayMove(key: string): boolean {
  return key.charCodeAt(0) >= 48 && key.charCodeAt(0) <= 57
}

export function isFloatAt(container: object, key: string | number): boolean {
  const floats = spellings.get(container)?.floats
  return floats === true || floats?.includes(key) === true
}

export function entriesAsWritten(object: object): [string, unknown][] {
  const order = spellings.get(object)?.order
  if (!order) return Object.entries(object)
  const keys = new Set([...order.filter((key) => Object.hasOwn(object, key)), ...Object.keys(object)])
  return Array.from(keys, (key) => [key, (object as Record<string, unknown>)[key]])
}
