import type { DecodeConfig } from '../dataset/options.js'
import { Encoded, type Field, type RawValue } from '../dataset/sample.js'
import { Tensor } from '../tensor/tensor.js'

/** A tensor with more elements than this is shown by its dtype and shape. */
const MOST_ELEMENTS = 256

function nested(values: unknown[], [length, ...rest]: readonly number[]): unknown {
  if (length === undefined) return values[0]
  const stride = values.length / length
  return Array.from({ length }, (_, at) => nested(values.slice(at * stride, (at + 1) * stride), rest))
}

function summary({ dtype, shape }: { dtype: string; shape: readonly number[] }): unknown {
  return { dtype, shape }
}

/** Some writers store text as plain bytes, so short bytes are shown too. */
function shownBytes(bytes: Uint8Array): unknown {
  const size = { dtype: 'bytes', shape: [bytes.length] }
  if (bytes.length > MOST_ELEMENTS) return size
  const text = Buffer.from(bytes).toString()
  return /[\p{Cc}\ufffd]/u.test(text) ? { ...size, hex: Buffer.from(bytes).toString('hex') } : { ...size, text }
}

function plain(value: unknown): unknown {
  if (value instanceof Tensor) {
    // An empty tensor's other dimensions are bounded by nothing.
    const cells = value.shape.reduce((count, size) => count * (size || 1), 1)
    return cells > MOST_ELEMENTS ? summary(value) : nested(value.toArray(), value.shape)
  }
  if (value instanceof Uint8Array) return shownBytes(value)
  if (value instanceof Encoded) return shownBytes(value.bytes)
  if (Array.isArray(value)) return value.map(plain)
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner)]))
}

/** A value as `head` shows it. Media is decoded, so that its shape is the true one and a damaged file is an error. */
export async function shownValue(raw: RawValue, field: Field, decode: DecodeConfig): Promise<unknown> {
  const value =
    raw instanceof Encoded ? await (await import('../media/decode.js')).decodeValue(raw, field, decode) : raw
  const isMedia = raw instanceof Encoded || field.kind === 'image' || field.kind === 'audio'
  return isMedia && value instanceof Tensor ? summary(value) : plain(value)
}
