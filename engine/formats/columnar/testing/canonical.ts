import { Encoded, type RawValue } from '../../../dataset/sample.js'
import { Tensor } from '../../../tensor/tensor.js'

/** `value` in the oracle's notation. `like` is the oracle's value, and says which numbers are floats. */
export function canonical(value: RawValue, like: unknown): unknown {
  const inner = (key: string | number): unknown => Object(like)[key]
  if (value instanceof Encoded) return { ...Object(like), bytes: canonical(value.bytes, undefined) }
  if (value instanceof Tensor) {
    const rows = value.shape.length > 1 ? Array.from({ length: value.shape[0] }, (_, row) => value.row(row)) : undefined
    return canonical(rows ?? value.toArray(), like)
  }
  if (value instanceof Uint8Array) return `b:${Buffer.from(value).toString('hex')}`
  if (Array.isArray(value)) return value.map((item, at) => canonical(item, inner(at)))
  if (typeof value === 'number' && String(like).startsWith('f:')) {
    return Number.isNaN(value) ? 'f:nan' : `f:${Buffer.from(Float64Array.of(value).buffer).reverse().toString('hex')}`
  }
  if (typeof value === 'number' || typeof value === 'bigint') return `n:${value}`
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, canonical(member, inner(key))]))
}
