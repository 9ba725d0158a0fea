import { addressOf, hasAddresses } from '../../runtime/addresses.js'
import { preferHugePages } from '../../runtime/huge-pages.js'
import { memoryLimit, uninitialisedBytes } from '../../runtime/memory.js'
import type { Addressed } from './region.js'

/** Smaller rows are copied out of a slot in a few microseconds. */
const LEAST_ROW_BYTES = 2 ** 14
/**
 * V8 answers each 64 MiB of new buffers with a full collection, and many that come together with one. So buffers are
 * allocated in stocks. They take no memory until they are written, but as much may then wait to be collected, and a
 * virtual machine is slow to take back memory that lay free. So only many workers, which outrun this thread, get much.
 */
const STOCK_BYTES_A_WORKER = 96 * 2 ** 20
const MOST_STOCK_BYTES = 512 * 2 ** 20
const STOCK_SHARE_OF_MEMORY = 1 / 32
const MOST_STOCKED_BATCHES = 16

/** Each keeps the other alive: so the memory lasts as long as any job that names its address. */
const bytesByRegion = new WeakMap<Addressed, Uint8Array>()
const regionByBuffer = new WeakMap<ArrayBufferLike, Addressed>()

export function freshBytes(region: Addressed): Uint8Array {
  return bytesByRegion.get(region)!
}

/** Undefined for any other memory. */
export function freshRegion({ buffer }: Uint8Array): Addressed | undefined {
  return regionByBuffer.get(buffer)
}

/** New, plain memory for the large rows of each batch, which workers fill and the consumer then keeps with no copy. */
export class FreshRows {
  private stock: (Uint8Array | null)[][] = []
  private stockedSamples = 0
  /** Grows with each refill, so that a short loop takes little. */
  private refill = 1

  private constructor(
    readonly rowBytes: (number | null)[],
    private readonly workers: number,
  ) {}

  /**
   * Undefined where no field is worth it, or threads cannot reach each other's memory. Also in Electron, where the thread
   * that allocates a buffer clears it.
   */
  static for(rowBytes: (number | null)[], workers: number): FreshRows | undefined {
    const large = rowBytes.map((bytes) => (bytes !== null && bytes >= LEAST_ROW_BYTES ? bytes : null))
    return large.some(Boolean) && !process.versions.electron && hasAddresses()
      ? new FreshRows(large, workers)
      : undefined
  }

  get bytesPerSample(): number {
    return this.rowBytes.reduce<number>((sum, bytes) => sum + (bytes ?? 0), 0)
  }

  /** For each field, its region or null. Only batches of `usual` samples are stocked. */
  take(samples: number, usual: number): (Addressed | null)[] {
    const fields = samples === usual ? this.fromStock(samples) : this.allocate(samples)
    return fields.map((bytes) => {
      if (!bytes) return null
      preferHugePages(bytes)
      const region = { address: addressOf(bytes), byteLength: bytes.length }
      bytesByRegion.set(region, bytes)
      regionByBuffer.set(bytes.buffer, region)
      return region
    })
  }

  clear(): void {
    this.stock = []
    this.refill = 1
  }

  private allocate(samples: number): (Uint8Array | null)[] {
    return this.rowBytes.map((bytes) => (bytes === null ? null : uninitialisedBytes(bytes * samples)))
  }

  private fromStock(samples: number): (Uint8Array | null)[] {
    if (this.stock.length === 0 || samples !== this.stockedSamples) {
      const room = Math.min(
        STOCK_BYTES_A_WORKER * Math.max(2, this.workers),
        MOST_STOCK_BYTES,
        memoryLimit() * STOCK_SHARE_OF_MEMORY,
      )
      const length = Math.max(1, Math.min(this.refill, Math.floor(room / (samples * this.bytesPerSample))))
      this.stock = Array.from({ length }, () => this.allocate(samples))
      this.stockedSamples = samples
      this.refill = Math.min(MOST_STOCKED_BATCHES, 4 * this.refill)
    }
    return this.stock.pop()!
  }
}
