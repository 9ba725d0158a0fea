import { alignUp } from '../../runtime/memory.js'
import { bytesOf, wordsOf, type Vector } from './vector.js'

/** A packed vector is its length, its number of children and each buffer's size, then the buffers and children. */
const HEADER_BYTES = 24
const ABSENT = 0xffffffff

function buffersOf({ valid, data, starts, ends }: Vector): (Uint8Array | undefined)[] {
  return [valid, data, starts, ends].map((buffer) => buffer && bytesOf(buffer))
}

export function packedSize(vector: Vector): number {
  const own = buffersOf(vector).reduce((sum, buffer) => sum + alignUp(buffer?.length ?? 0), HEADER_BYTES)
  return vector.children.reduce((sum, child) => sum + packedSize(child), own)
}

/** Writes at an 8-byte aligned offset, and returns where it ends. */
export function pack(vector: Vector, target: Uint8Array, offset: number): number {
  const buffers = buffersOf(vector)
  const header = [vector.length, vector.children.length, ...buffers.map((buffer) => buffer?.length ?? ABSENT)]
  wordsOf(target.subarray(offset, (offset += HEADER_BYTES))).set(header)
  for (const buffer of buffers) {
    if (buffer) target.set(buffer, offset)
    offset += alignUp(buffer?.length ?? 0)
  }
  return vector.children.reduce((at, child) => pack(child, target, at), offset)
}

/** Views of `source`, with no copy. */
export function unpack(source: Uint8Array, offset: number): Vector {
  const next = (size: number): Uint8Array => source.subarray(offset, (offset += alignUp(size))).subarray(0, size)
  const read = (): Vector => {
    const [length, childCount, ...sizes] = wordsOf(next(HEADER_BYTES))
    const [valid, data, starts, ends] = sizes.map((size) => (size === ABSENT ? undefined : next(size)))
    const children = Array.from({ length: childCount }, read)
    return { length, valid, data, starts: starts && wordsOf(starts), ends: ends && wordsOf(ends), children }
  }
  return read()
}
