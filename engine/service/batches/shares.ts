import type { Field, Value } from '../../dataset/sample.js'
import { numbersIn } from '../../inspect/objects/object-fields.js'
import type { TextPreview } from '../../inspect/preview/preview-types.js'
import { className } from '../../inspect/preview/value-text.js'
import { Tensor } from '../../tensor/tensor.js'

/** Smoothing gives every class a share. */
const MOST_NAMED = 3

function percent(share: number): string {
  const whole = Math.round(100 * share)
  return whole === 0 ? '<1%' : whole === 100 && share < 1 ? '>99%' : `${whole}%`
}

/** A label that has become a share for each class, as after mixUp. Undefined for any other value. */
export function sharesPreview(value: Value, field: Field | undefined): TextPreview | undefined {
  if (field?.kind !== 'label' || !(value instanceof Tensor) || value.shape.length !== 1) return undefined
  const all = numbersIn(value).map((share, label) => ({ label, share }))
  const total = all.reduce((sum, { share }) => sum + share, 0)
  if (!(Math.abs(total - 1) < 0.01) || all.some(({ share }) => share < 0)) return undefined
  const present = all.filter(({ share }) => share > 0).sort((a, b) => b.share - a.share)
  const shares = present.slice(0, MOST_NAMED)
  const text = shares.map(({ label, share }) => `${percent(share)} ${className(field, label)}`).join(', ')
  return { kind: 'label', text, clipped: present.length > shares.length, shares }
}
