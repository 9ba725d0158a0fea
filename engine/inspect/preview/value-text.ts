import { isScalar } from '../../collate/scalar.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { formatShape } from '../../errors/wording.js'
import type { Scalar } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'

export function isMissing(value: unknown): boolean {
  return value === null || Number.isNaN(value)
}

/** Integers in full, and floats with the fewest digits that tell them apart in their dtype. */
export function scalarText(value: Scalar, dtype: Field['dtype']): string {
  if (typeof value !== 'number' || dtype === 'float64' || Math.fround(value) !== value || Number.isInteger(value)) {
    return String(value)
  }
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits))
    if (Math.fround(short) === value) return String(short)
  }
  return String(Number(value.toPrecision(9)))
}

export function className({ classes }: Field, label: number): string {
  return classes?.[label] ?? String(label)
}

function nestedText(value: RawValue, room: number): string {
  if (typeof value === 'string') return JSON.stringify(value)
  if (value === null || isScalar(value)) return String(value)
  if (value instanceof Tensor) return `<${value.dtype} ${formatShape(value.shape)}>`
  if (value instanceof Encoded) return `<${value.media}>`
  if (value instanceof Uint8Array) return `<${value.length} bytes>`
  const isList = Array.isArray(value)
  let text = ''
  for (const [name, item] of isList ? value.entries() : Object.entries(value)) {
    if (text.length > room) break
    text += (text ? ', ' : '') + (isList ? '' : `${JSON.stringify(name)}: `) + nestedText(item, room - text.length)
  }
  return isList ? `[${text}]` : `{${text}}`
}

/** A value as the table shows it and as text filters search it. Nested values may stop early once past `room`. */
export function valueText(value: RawValue, field: Field, room = Infinity): string {
  if (typeof value === 'string') return value
  if (!isScalar(value)) return nestedText(value, room)
  return field.kind === 'label' ? className(field, Number(value)) : scalarText(value, field.dtype)
}
