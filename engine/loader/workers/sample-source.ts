import { spelledAs } from '../../dataset/as-written.js'
import type { SampleReader } from '../../dataset/description.js'
import { Encoded, type Sample, type Value } from '../../dataset/sample.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Decoded } from '../decode/field-decoder.js'
import { SampleCache, type CachedSample } from '../memory/sample-cache.js'
import type { SharedCache } from '../memory/shared-cache.js'
import type { WorkerSetup } from './protocol.js'
import type { Tally } from './tally.js'

function bytesOf(value: Value): number {
  if (value instanceof Tensor || value instanceof Encoded) return value.bytes.length
  if (value instanceof Uint8Array || typeof value === 'string') return value.length
  return typeof value === 'object' && value
    ? Object.values(value).reduce((sum: number, inner: Value) => sum + bytesOf(inner), 0)
    : 8
}

/** A worker's way to a sample: from the cache where it has it, and otherwise from the dataset. */
export class SampleSource {
  private readonly cache?: SampleCache
  private missed = false
  /** The sample's images and clips that the shared cache has not given yet. */
  private unfound = 0

  constructor(
    private readonly setup: WorkerSetup,
    private readonly reader: SampleReader,
    private readonly names: string[],
    private readonly shared: [name: string, SharedCache][],
  ) {
    this.cache = setup.cache && new SampleCache(setup.cache.memory)
  }

  /** The form in which the cache would take the sample that was last read, if it would. */
  get wanted(): 'encoded' | 'decoded' | undefined {
    return this.missed && this.cache && !this.cache.full ? this.setup.cache!.stores : undefined
  }

  read(index: number, tally: Tally): CachedSample | Promise<CachedSample> {
    const cached = this.cache?.get(index)
    this.missed = !cached
    if (cached) tally.cacheHits++
    return cached ?? (this.shared.length > 0 ? this.readUnknown(index) : this.reader.read(index, this.names))
  }

  countRead(sample: CachedSample, tally: Tally): void {
    if (!this.missed) return
    const bytes = bytesOf(sample as Sample)
    tally.reads++
    tally.bytesRead += bytes
    tally.bytesDecoded += bytes
    if (this.setup.collection) this.unfound = Object.values(sample).filter((value) => value instanceof Encoded).length
  }

  countDecoded(file: Encoded, { byteLength, fromCache }: Decoded, tally: Tally): void {
    if (this.missed) tally.bytesDecoded += byteLength - file.bytes.length
    if (fromCache && --this.unfound === 0) tally.cacheHits++
  }

  keep(index: number, sample: CachedSample): void {
    this.cache!.put(index, sample)
  }

  /** Leaves out the files that the shared cache knows by their stamps. */
  private async readUnknown(index: number): Promise<CachedSample> {
    const known = new Map(this.shared.map(([name, cache]) => [name, cache.begin(index)]))
    const unknown = this.names.filter((name) => !known.get(name))
    const read = await this.reader.read(index, unknown)
    return spelledAs(read, Object.fromEntries(this.names.map((name) => [name, known.get(name) ?? read[name]])))
  }
}
