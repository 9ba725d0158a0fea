import type { ByteSource } from '../../storage/byte-source.js'
import { BLOCK } from './headers.js'

/** Enough for the small members between two large ones, such as a label and a caption. */
export const WINDOW_BYTES = 2 ** 12

/** A view of a tar file for its index, in which one read brings the headers that lie together. */
export function windowed(source: ByteSource): ByteSource {
  const { name, size } = source
  let window: { start: number; bytes: Uint8Array } = { start: 0, bytes: new Uint8Array(0) }

  function copy(offset: number, into: Uint8Array): Uint8Array {
    into.set(window.bytes.subarray(offset - window.start, offset - window.start + into.length))
    return into
  }

  async function move(start: number, into: Uint8Array): Promise<Uint8Array> {
    window = { start, bytes: await source.read(start, Math.min(WINDOW_BYTES, size - start)) }
    return copy(start, into)
  }

  function read(offset: number, length: number, into?: Uint8Array): Uint8Array | Promise<Uint8Array> {
    if (length > BLOCK || offset + length > size) return source.read(offset, length, into)
    const isHeld = offset >= window.start && offset + length <= window.start + window.bytes.length
    return (isHeld ? copy : move)(offset, into?.subarray(0, length) ?? Buffer.allocUnsafe(length))
  }

  return { name, size, read, close: () => source.close() }
}
