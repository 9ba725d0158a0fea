import type { Value } from '../../dataset/sample.js'
import { alignUp } from '../../runtime/memory.js'
import { writeRing, type Extent, type RingFile } from '../../runtime/ring-file.js'
import { RingTensor, Tensor } from '../../tensor/tensor.js'

const ALIGNMENT = 64

type Lendable = Value | RingTensor | { [name: string]: Lendable }

export interface WireBatch {
  /** The values as JSON, in which tensors and bytes are places in the ring. */
  batch: unknown
  /** Holds what the workers had not written to the ring themselves. The caller releases it. */
  extent: Extent
}

export function toWire(values: Lendable, ring: RingFile): WireBatch {
  const pending: { place: Extent; bytes: Uint8Array }[] = []
  let total = 0

  function reserve<Place extends Extent>(place: Place, bytes: Uint8Array): Place {
    pending.push({ place, bytes })
    total = alignUp(total + bytes.length, ALIGNMENT)
    return place
  }

  function describe(value: Lendable): unknown {
    if (value instanceof RingTensor) return { ...value, byteLength: value.byteLength }
    if (value instanceof Tensor) {
      const { dtype, shape, quantization, bytes } = value
      return reserve({ dtype, shape, quantization, offset: total, byteLength: bytes.length }, bytes)
    }
    if (value instanceof Uint8Array) return reserve({ offset: total, byteLength: value.length }, value)
    if (typeof value === 'bigint') return { number: String(value), float: false }
    if (Object.is(value, -0)) return { number: '-0', float: true }
    // JSON has no NaN, and spells a float from 2^53 to 1e21 as another, nearby integer.
    if (typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER))
      return { number: String(value), float: true }
    if (typeof value !== 'object' || value === null) return value
    if (Array.isArray(value)) return value.map(describe)
    return { record: Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, describe(inner)])) }
  }

  const batch = describe(values)
  // Sizes in powers of two let batches of varying size reuse each other's extents.
  const extent = ring.allocate(2 ** Math.ceil(Math.log2(Math.max(1, total))))
  try {
    for (const { place, bytes } of pending) {
      place.offset += extent.offset
      writeRing(ring.fd, place.offset, bytes)
    }
  } catch (error) {
    ring.release(extent)
    throw error
  }
  return { batch, extent }
}
