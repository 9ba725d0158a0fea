import { distance } from 'fastest-levenshtein'

/** The candidate that `word` most plausibly misspells. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '')
  const target = plain(word)
  const cost = (candidate: string): number => {
    const other = plain(candidate)
    const related = Math.min(other.length, target.length) >= 3 && (target.includes(other) || other.includes(target))
    return Math.min(distance(target, other), related ? 2 : Infinity)
  }
  const [best] = candidates.map((name) => ({ name, cost: cost(name) })).sort((a, b) => a.cost - b.cost)
  return best && best.cost <= Math.max(2, target.length / 3) ? best.name : undefined
}

/** The fix for an unknown name: the nearest candidate, or else the list of them. */
export function suggest(word: string, candidates: readonly string[]): string {
  const match = nearest(word, candidates)
  return match === undefined ? `Use one of: ${listOf(candidates, 20)}.` : `Did you mean "${match}"?`
}

export function listOf(items: readonly string[], most = 5): string {
  const rest = items.length - most
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '')
}

/** Whole numbers do without `Intl`, whose first use in a process takes 20 ms. */
export function formatCount(count: number): string {
  return Number.isSafeInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ',') : count.toLocaleString('en-US')
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`
}

/** Three significant digits, which is all that a timing holds. */
export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 })
}

/** A stage's time for one sample, which may be anything from nanoseconds up. */
export function formatMs(ms: number): string {
  if (ms === 0 || ms >= 0.01) return `${figure(ms)} ms`
  return ms >= 1e-4 ? `${figure(ms * 1e3)} µs` : `${figure(ms * 1e6)} ns`
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB']
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10))
  const amount = bytes / 1024 ** power
  return `${amount.toFixed(power > 0 && amount < 100 ? 1 : 0)} ${units[power]}`
}

/** `3×224×224`, with `?` for a dimension that varies. */
export function formatShape(shape: readonly (number | null)[]): string {
  return shape.length === 0 ? 'scalar' : shape.map((size) => size ?? '?').join('×')
}

/** The classes of a map, without the numbers that it leaves unused, which are named as "(12)". */
export function namedClasses(classes: readonly string[] = []): { name: string; label: number }[] {
  return classes.flatMap((name, label) => (name && name !== `(${label})` ? [{ name, label }] : []))
}
