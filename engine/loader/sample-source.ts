import type { SampleReader } from '../dataset/description.js'
import { Encoded } from '../dataset/sample.js'
import { decodeImage } from '../media/image.js'
import { decodeWav } from '../media/wav.js'
import { Tensor } from '../tensor/tensor.js'
import type { Levels } from '../transforms/kernels/render.js'
import type { Working } from '../transforms/op.js'
import { Picture } from '../transforms/picture.js'
import type { Packable } from './packing.js'
import type { Tally, WorkerSetup } from './protocol.js'
import { SampleCache, type CachedSample } from './sample-cache.js'

function bytesOf(value: Packable): number {
  if (value instanceof Tensor || value instanceof Encoded) return value.bytes.length
  if (value instanceof Picture) return (value.source as Levels).pixels.length
  if (value instanceof Uint8Array || typeof value === 'string') return value.length
  return typeof value === 'object' && value
    ? Object.values(value).reduce((sum: number, inner: Packable) => sum + bytesOf(inner), 0)
    : 8
}

/** A worker's way to raw and decoded values: from the cache where it has them, and otherwise from the dataset. */
export class SampleSource {
  /** The field being decoded, for errors. */
  decoding?: string
  private readonly cache?: SampleCache
  private missed = false

  constructor(
    private readonly setup: WorkerSetup,
    private readonly reader: SampleReader,
    private readonly names: string[],
  ) {
    this.cache = setup.cache && new SampleCache(setup.cache.memory)
  }

  read(index: number, tally: Tally): CachedSample | Promise<CachedSample> {
    const cached = this.cache?.get(index)
    this.missed = !cached
    this.decoding = undefined
    if (cached) tally.cacheHits++
    return cached ?? this.reader.read(index, this.names)
  }

  /** Counts and caches what `read` gave. For a decoded cache that means decoding every field now. */
  keep(index: number, sample: CachedSample, tally: Tally, onDecode: () => void): CachedSample {
    if (!this.missed) return sample
    const bytes = bytesOf(sample)
    tally.reads++
    tally.bytesRead += bytes
    tally.bytesDecoded += bytes
    if (!this.cache || this.cache.full) return sample
    if (this.setup.cache?.stores === 'decoded') {
      onDecode()
      sample = Object.fromEntries(this.names.map((name) => [name, this.decode(name, sample[name], tally)]))
    }
    this.cache.put(index, sample)
    return sample
  }

  decode(name: string, value: Packable, tally: Tally, allocate?: (byteLength: number) => Uint8Array): Working {
    if (!(value instanceof Encoded)) return (value ?? null) as Working
    const { jpeg, exif, indices } = this.setup.decode
    this.decoding = name
    const decoded =
      value.media === 'audio'
        ? decodeWav(value.bytes).samples
        : Picture.fromRaster(decodeImage(value.bytes, { jpeg, exif, allocate, indices: indices?.includes(name) }))
    this.decoding = undefined
    if (this.missed) tally.bytesDecoded += bytesOf(decoded) - value.bytes.length
    return decoded
  }
}
