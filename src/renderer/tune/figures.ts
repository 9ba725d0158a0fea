import type { Stage } from '../../../engine/errors/errors.js'
import { figure } from '../../../engine/errors/wording.js'

export const STAGES: readonly Stage[] = ['read', 'decode', 'transform', 'collate']

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 })

export function compact(value: number): string {
  return value >= 10_000 ? COMPACT.format(value) : figure(value)
}

/** The round number at or above `value`, so that an axis moves rarely. */
export function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value > 0 ? value : 1))
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10)
}
