import { noteSpelling, spellingOf, type Spelling } from '../../dataset/as-written.js'
import { Encoded } from '../../dataset/sample.js'
import { copyOf } from '../../runtime/memory.js'
import { Clip } from '../../tensor/clip.js'
import type { Scalar } from '../../tensor/elements.js'
import type { Shape } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Geometry } from '../../ops/picture/geometry.js'
import type { Levels } from '../../ops/kernels/render.js'
import type { Working } from '../../ops/pipeline/op.js'
import { Picture } from '../../ops/picture/picture.js'

/** An offset in some store, or the bytes themselves when the store had no room. */
export type Place = number | Uint8Array

interface Blob {
  at: Place
  byteLength: number
}

export interface PackedTensor extends Blob, Pick<Tensor, 'dtype' | 'shape' | 'quantization'> {
  as: 'tensor'
  /** The part of it that is not padding, where an op padded it. */
  realShape?: Shape
  sampleRate?: number
}

export type PackedPicture = Blob & { as: 'picture'; geometry: Geometry } & Omit<Levels, 'pixels'>

/** A value as plain data, with its bulk bytes put elsewhere. It crosses threads, and lies in the cache. */
export type Packed =
  | Scalar
  | string
  | null
  | Packed[]
  | { as: 'record'; entries: [string, Packed][] }
  | { as: 'spelled'; inner: Packed; spelling: Spelling }
  | { as: 'bytes'; bytes: Uint8Array }
  | (Blob & { as: 'encoded' } & Pick<Encoded, 'media' | 'drawnOn'>)
  | PackedTensor
  | PackedPicture

export type Packable = Working | Encoded | Packable[] | { [name: string]: Packable }

/** A picture is packed unrendered, and must hold uint8 levels. */
export function pack(value: Packable, store: (bytes: Uint8Array) => Place): Packed {
  if (typeof value !== 'object' || value === null) return value
  const blob = (bytes: Uint8Array): Blob => ({ at: store(bytes), byteLength: bytes.length })
  if (value instanceof Tensor) {
    return {
      as: 'tensor',
      dtype: value.dtype,
      shape: value.shape,
      quantization: value.quantization,
      ...(value instanceof Clip && { sampleRate: value.sampleRate }),
      ...blob(value.bytes),
    }
  }
  if (value instanceof Picture) {
    const { pixels, ...levels } = value.source as Levels
    return { as: 'picture', geometry: value.geometry, ...levels, ...blob(pixels) }
  }
  if (value instanceof Encoded)
    return { as: 'encoded', media: value.media, drawnOn: value.drawnOn, ...blob(value.bytes) }
  // Cloning a view would clone the whole buffer under it.
  if (value instanceof Uint8Array) return { as: 'bytes', bytes: copyOf(value) }
  const inner: Packed = Array.isArray(value)
    ? value.map((item: Packable) => pack(item, store))
    : {
        as: 'record',
        entries: Object.entries(value).map(([name, member]: [string, Packable]) => [name, pack(member, store)]),
      }
  const spelling = spellingOf(value)
  return spelling ? { as: 'spelled', inner, spelling } : inner
}

/** Tensors come back as views of what `load` returns. */
export function unpack(packed: Packed, load: (offset: number, byteLength: number) => Uint8Array): Packable {
  if (typeof packed !== 'object' || packed === null) return packed
  if (Array.isArray(packed)) return packed.map((inner) => unpack(inner, load))
  if (packed.as === 'record')
    return Object.fromEntries(packed.entries.map(([name, inner]) => [name, unpack(inner, load)]))
  if (packed.as === 'spelled') return noteSpelling(unpack(packed.inner, load) as Packable[], packed.spelling)
  if (packed.as === 'bytes') return packed.bytes
  const bytes = typeof packed.at === 'number' ? load(packed.at, packed.byteLength) : packed.at
  if (packed.as === 'encoded') return new Encoded(packed.media, bytes, packed.drawnOn)
  if (packed.as === 'tensor' && packed.sampleRate) return new Clip({ shape: packed.shape, bytes }, packed.sampleRate)
  if (packed.as === 'tensor') return new Tensor(packed.dtype, packed.shape, bytes, packed.quantization)
  const { width, height, channels, interleaved, geometry } = packed
  return Picture.fromLevels({ pixels: bytes, width, height, channels, interleaved }, geometry)
}

export function isPacked<As extends 'tensor' | 'picture'>(
  packed: Packed,
  as: As,
): packed is Extract<Packed, { as: As }> {
  return typeof packed === 'object' && packed !== null && !Array.isArray(packed) && packed.as === as
}
