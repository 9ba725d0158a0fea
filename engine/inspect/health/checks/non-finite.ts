import type { Value } from '../../../dataset/sample.js'
import { formatCount, plural } from '../../../errors/wording.js'
import { isFloat } from '../../../tensor/dtype.js'
import { Tensor } from '../../../tensor/tensor.js'
import { numbersOf } from '../../../tensor/numbers.js'
import type { Check } from './check.js'

const KIND = 'non-finite'

function tally(value: Value | undefined, counts: { nan: number; infinite: number }): void {
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) counts[Number.isNaN(value) ? 'nan' : 'infinite']++
  } else if (value instanceof Tensor) {
    const numbers = isFloat(value.dtype) ? numbersOf(value) : []
    for (let at = 0; at < numbers.length; at++) if (!Number.isFinite(numbers[at])) tally(numbers[at], counts)
  } else if (typeof value === 'object' && value !== null && !(value instanceof Uint8Array)) {
    for (const inner of Object.values(value)) tally(inner, counts)
  }
}

export const nonFinite: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'NaN and infinity',
      severity: 'warning',
      advice: 'One such value makes the loss NaN, and then every weight.',
    },
  ],
  field({ field, value }) {
    const counts = { nan: 0, infinite: 0 }
    tally(value, counts)
    if (counts.nan + counts.infinite === 0) return undefined
    const parts = [
      counts.nan && `${formatCount(counts.nan)} NaN`,
      counts.infinite && plural(counts.infinite, 'infinite value'),
    ]
    return { kind: KIND, message: `"${field.name}" holds ${parts.filter(Boolean).join(' and ')}.` }
  },
}
