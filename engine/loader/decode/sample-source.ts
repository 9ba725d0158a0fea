import type { SampleReader } from '../../dataset/description.js'
import { Encoded } from '../../dataset/sample.js'
import { checkSampleRate, conformImage } from '../../media/conform.js'
import { imageToTensor } from '../../media/decode.js'
import { configuredField, imageOptions } from '../../media/field.js'
import { decodeImage, sizeForRegions } from '../../media/image.js'
import { hasEightBits, type ImageDecodeOptions, type Raster } from '../../media/raster.js'
import { decodeWav } from '../../media/wav.js'
import { Tensor } from '../../tensor/tensor.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import type { Working } from '../../ops/pipeline/op.js'
import { Picture } from '../../ops/picture/picture.js'
import { decodeCrop } from './crop-decoder.js'
import type { Packable } from '../memory/packing.js'
import type { Tally, WorkerSetup } from '../workers/protocol.js'
import { SampleCache, type CachedSample } from '../memory/sample-cache.js'
import type { Stopwatch } from '../workers/stopwatch.js'

function bytesOf(value: Packable): number {
  if (value instanceof Tensor || value instanceof Encoded) return value.bytes.length
  if (value instanceof Picture) return value.channels * value.height * value.width
  if (value instanceof Uint8Array || typeof value === 'string') return value.length
  return typeof value === 'object' && value
    ? Object.values(value).reduce((sum: number, inner: Packable) => sum + bytesOf(inner), 0)
    : 8
}

/** A worker's way to raw and decoded values: from the cache where it has them, and otherwise from the dataset. */
export class SampleSource {
  /** Why this sample did not decode. An op that needs pixels sets decoding off, and would get the blame. */
  decodeFailure?: { field: string; error: unknown }
  private readonly cache?: SampleCache
  private missed = false
  private index = 0

  constructor(
    private readonly setup: WorkerSetup,
    private readonly reader: SampleReader,
    private readonly names: string[],
    private readonly watch: Stopwatch,
  ) {
    this.cache = setup.cache && new SampleCache(setup.cache.memory)
  }

  read(index: number, tally: Tally): CachedSample | Promise<CachedSample> {
    const cached = this.cache?.get(index)
    this.index = index
    this.missed = !cached
    this.decodeFailure = undefined
    if (cached) tally.cacheHits++
    return cached ?? this.reader.read(index, this.names)
  }

  /** Counts and caches what `read` gave. For a decoded cache that means decoding every field now. */
  keep(sample: CachedSample, tally: Tally): CachedSample {
    if (!this.missed) return sample
    const bytes = bytesOf(sample)
    tally.reads++
    tally.bytesRead += bytes
    tally.bytesDecoded += bytes
    if (!this.cache || this.cache.full) return sample
    if (this.setup.cache?.stores === 'decoded') {
      const decoded = this.names.map((name) => [name, this.decode(name, sample[name], tally, 'keep')] as const)
      sample = Object.fromEntries(decoded)
    }
    this.cache.put(this.index, sample)
    return sample
  }

  /** A value to `use` at once may lie in kernel memory, or wait to be decoded until its crop is known. */
  decode(name: string, value: Packable, tally: Tally, purpose: 'keep' | 'use'): Working {
    if (!(value instanceof Encoded)) {
      if (purpose === 'use') this.watch.enter('transform')
      return (value ?? null) as Working
    }
    this.watch.enter('decode')
    const { bytes } = value
    const field = configuredField(
      this.setup.description.fields.find((field) => field.name === name)!,
      this.setup.decode,
    )
    const options = { ...imageOptions(field, this.setup.decode), into: purpose === 'use' ? kernelInput : undefined }
    const deferred = purpose === 'use' && value.media === 'image' && field.dtype === 'uint8'
    const pending = deferred ? this.defer(name, bytes, options) : undefined
    const decoded =
      pending ??
      this.attempt(name, () => {
        if (value.media === 'audio') {
          const { samples, sampleRate } = decodeWav(bytes)
          checkSampleRate(sampleRate, field)
          return samples
        }
        const image = conformImage(decodeImage(bytes, options), field)
        return hasEightBits(image) ? Picture.fromRaster(image) : imageToTensor(image)
      })
    if (purpose === 'use' && !pending) this.watch.enter('transform')
    if (this.missed) tally.bytesDecoded += bytesOf(decoded) - bytes.length
    return decoded
  }

  /** The decode stage goes on while ops only plan, which takes microseconds, and ends once the pixels are there. */
  private defer(name: string, bytes: Uint8Array, options: ImageDecodeOptions): Picture | undefined {
    const sound = this.setup.soundChecksums.get(name)
    const size = sound && this.attempt(name, () => sizeForRegions(bytes, options))
    if (!size) return undefined
    return Picture.pending(size, (crop) => {
      const raster = this.attempt(name, () => ({
        left: 0,
        top: 0,
        ...(decodeCrop(bytes, size, { ...options, region: crop }, sound, this.index) as Raster),
      }))
      this.watch.enter('transform')
      return raster
    })
  }

  private attempt<Result>(field: string, decode: () => Result): Result {
    try {
      return decode()
    } catch (error) {
      this.decodeFailure = { field, error }
      throw error
    }
  }
}
