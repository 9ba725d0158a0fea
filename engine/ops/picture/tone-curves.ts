import type { Adjustment } from './adjustment.js'

/** The new value of each of the 256 levels. It may fall outside them, and need not be whole. */
type Curve = (level: number) => number

const unchanged: Curve = (level) => level

function stretching(counts: Uint32Array): Curve {
  const [darkest, lightest] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)]
  const scale = 255 / (lightest - darkest)
  return lightest > darkest ? (level) => level * scale - darkest * scale : unchanged
}

function equalising(counts: Uint32Array): Curve {
  let total = 0
  const darker = counts.map((count) => (total += count) - count)
  const step = Math.floor(darker[counts.findLastIndex(Boolean)] / 255)
  return step > 0 ? (level) => (Math.floor(step / 2) + darker[level]) / step : unchanged
}

/** Pillow's curve for one plane. `count` gives that plane's histogram. */
export function curveOf(adjustment: Adjustment, count: () => Uint32Array): Curve {
  if (adjustment.kind === 'posterize') return (level) => level & -(2 ** (8 - adjustment.bits))
  if (adjustment.kind === 'solarize') return (level) => (level < adjustment.threshold ? level : 255 - level)
  return adjustment.kind === 'autoContrast' ? stretching(count()) : equalising(count())
}
