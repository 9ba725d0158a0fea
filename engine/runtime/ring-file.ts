import { randomUUID } from 'node:crypto'
import {
  closeSync,
  existsSync,
  ftruncateSync,
  openSync,
  readlinkSync,
  readSync,
  rmSync,
  statfsSync,
  writeSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import { mapFile } from './addresses.js'
import { alignUp } from './memory.js'

const PAGE_BYTES = 4096
const MEMORY_FOLDER = '/dev/shm'

export interface Extent {
  offset: number
  byteLength: number
}

/** An extent as any thread may reach it. */
export interface RingRegion extends Extent {
  fd: number
  /** Its address, if it is mapped. */
  mappedAt?: number
}

/** File descriptors belong to the process, so any thread may call this with the ring's `fd`. */
export function writeRing(fd: number, offset: number, bytes: Uint8Array): void {
  try {
    for (let done = 0; done < bytes.length;) done += writeSync(fd, bytes, done, bytes.length - done, offset + done)
  } catch (error) {
    if (toBatchscopeError(error).code !== 'DISK_FULL') throw error
    throw new BatchscopeError(
      'DISK_FULL',
      'The shared file that carries batches ran out of space.\n' +
        'Lower prefetch or batchSize, enlarge /dev/shm (docker run --shm-size), or set BATCHSCOPE_RING_DIR to a roomier folder.',
    )
  }
}

export function readRing(fd: number, offset: number, into: Uint8Array): void {
  for (let done = 0; done < into.length;) {
    const count = readSync(fd, into, done, into.length - done, offset + done)
    if (count === 0) throw new BatchscopeError('IO_FAILED', 'The shared file that carries batches ended early.')
    done += count
  }
}

/** Memory-backed where that has room, and otherwise the temporary folder. */
export function ringFolder(expectedBytes: number): string {
  if (process.env.BATCHSCOPE_RING_DIR) return process.env.BATCHSCOPE_RING_DIR
  if (!existsSync(MEMORY_FOLDER)) return tmpdir()
  const { bavail, bsize } = statfsSync(MEMORY_FOLDER)
  return bavail * bsize > 2 * expectedBytes ? MEMORY_FOLDER : tmpdir()
}

/** A file that carries batches to another process. The owning thread hands out its extents. */
export class RingFile {
  private end = 0
  private readonly free: Extent[] = []
  private readonly mapped: Required<RingRegion>[] = []

  /** Wraps a descriptor that is open for reading and writing. */
  constructor(readonly fd: number) {}

  /** A private ring with no name in the file system, so not even a kill leaves it behind. */
  static create(expectedBytes: number): RingFile {
    const file = path.join(ringFolder(expectedBytes), `batchscope-ring-${randomUUID()}`)
    const ring = new RingFile(openSync(file, 'wx+', 0o600))
    rmSync(file)
    return ring
  }

  allocate(byteLength: number): Extent {
    const [spare] = this.free.filter((e) => e.byteLength >= byteLength).sort((a, b) => a.byteLength - b.byteLength)
    if (spare) return this.free.splice(this.free.indexOf(spare), 1)[0]
    const extent = { offset: this.end, byteLength: alignUp(byteLength, PAGE_BYTES) }
    this.end += extent.byteLength
    return extent
  }

  /**
   * Writes to one file take turns, and cost twice as much as a copy into its mapping. Only a memfd is mapped: any other
   * file can run out of space, which would then end the process.
   */
  allocateMapped(byteLength: number): RingRegion {
    const region = this.regionOf(this.allocate(byteLength))
    if (region.mappedAt !== undefined || !this.growMemfd()) return region
    const mappedAt = mapFile(this.fd, region.offset, region.byteLength)
    if (mappedAt !== undefined) this.mapped.push({ ...region, mappedAt })
    return { ...region, mappedAt }
  }

  regionOf({ offset, byteLength }: Extent): RingRegion {
    const around = this.mapped.find((e) => e.offset <= offset && offset + byteLength <= e.offset + e.byteLength)
    return { fd: this.fd, offset, byteLength, mappedAt: around && around.mappedAt + offset - around.offset }
  }

  release(extent: Extent): void {
    if (extent.byteLength > 0) this.free.push(extent)
  }

  close(): void {
    closeSync(this.fd)
  }

  private growMemfd(): boolean {
    try {
      if (!readlinkSync(`/proc/self/fd/${this.fd}`).startsWith('/memfd:')) return false
      ftruncateSync(this.fd, this.end)
      return true
    } catch {
      return false
    }
  }
}
