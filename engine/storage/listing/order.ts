const SURROGATE = /[\ud800-\udfff]/

/** Python's order for strings. JavaScript's own compares UTF-16 units, which puts emoji too early. */
export function compareCodePoints(a: string, b: string): number {
  for (let at = 0; at < a.length && at < b.length; at++) {
    const difference = a.codePointAt(at)! - b.codePointAt(at)!
    if (difference !== 0) return difference
  }
  return a.length - b.length
}

/** Sorts in place. */
export function sortByCodePoint(names: string[]): string[] {
  return names.some((name) => SURROGATE.test(name)) ? names.sort(compareCodePoints) : names.sort()
}
