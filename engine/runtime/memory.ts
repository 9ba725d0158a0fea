import { totalmem } from 'node:os'
import { workerData } from 'node:worker_threads'
import { cgroupLimits } from './machine/cgroups.js'
import { ranksOnMachine } from './machine/local-ranks.js'

/** The memory of this machine, or of its container or job. */
export function machineMemory(): number {
  const override = Number(process.env.BATCHSCOPE_MEMORY_LIMIT)
  return Math.min(totalmem(), cgroupLimits().memoryBytes, override > 0 ? override : Infinity)
}

/** The most memory that this process may use: its share among the machine's ranks. Ask when opening, not on import. */
export function memoryLimit(): number {
  return Math.floor(machineMemory() / ranksOnMachine())
}

/** What this thread may take for one piece of work, while the others of its pool do the same. */
export function threadMemory(): number {
  return (workerData as { batchscopeRoom?: Float64Array } | null)?.batchscopeRoom?.[0] ?? memoryLimit()
}

/** One buffer must stay under 2 GiB inside Electron, so large data is a list of segments of this size. */
export const SEGMENT_BYTES = 256 * 2 ** 20
export const MAX_BUFFER_BYTES = 2 ** 31 - 2 ** 22

export function sharedBytes(length: number): Uint8Array<SharedArrayBuffer> {
  return new Uint8Array(new SharedArrayBuffer(length))
}

interface TypedArrayType<T> {
  readonly BYTES_PER_ELEMENT: number
  new (buffer: SharedArrayBuffer): T
}

/** A typed array in shared memory, zeroed or holding a copy of `content`. */
export function sharedArray<T extends { set(values: ArrayLike<number>): void }>(
  Type: TypedArrayType<T>,
  content: number | ArrayLike<number>,
): T {
  const length = typeof content === 'number' ? content : content.length
  const array = new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT))
  if (typeof content !== 'number') array.set(content)
  return array
}

export function alignUp(offset: number, alignment = 8): number {
  return Math.ceil(offset / alignment) * alignment
}

/**
 * Copies `source` into `target` at `offset`. With shared memory on either side, V8's `set` copies a word at a time,
 * or a byte at a time when the two are aligned differently. Buffer's `fill` is a plain memcpy, but costs more to call.
 */
export function copyBytes(target: Uint8Array, offset: number, source: Uint8Array): void {
  if (source.length < 1024) target.set(source, offset)
  else fill.call(target, source, offset, offset + source.length)
}

const { fill } = Buffer.prototype as {
  fill: (this: Uint8Array, source: Uint8Array, start: number, end: number) => void
}

/** Memory that the caller will overwrite whole, and that shares its buffer with nothing else. */
export function uninitialisedBytes(length: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(Buffer.allocUnsafeSlow(length).buffer, 0, length)
}

/** A copy in private memory. */
export function copyOf(source: Uint8Array): Uint8Array<ArrayBuffer> {
  const copy = uninitialisedBytes(source.length)
  copyBytes(copy, 0, source)
  return copy
}

/** A Buffer over the same memory. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}
