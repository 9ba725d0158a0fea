import { childTypes, widthOf, type ColumnType } from './column-type.js'
import { checkBytes, checkCount } from './faults.js'

/** A run of decoded values, one in each slot. Every buffer of fixed-width values is 8-byte aligned. */
export interface Vector {
  length: number
  /** A byte for each slot, 0 where it is null. Absent when none is. */
  valid?: Uint8Array
  /** Fixed-width values, the bytes that ranges refer to, or the member that each slot of a union holds. */
  data?: Uint8Array
  /** Each slot's range: of `data` for text and bytes, and of the child for lists and unions. Ranges may overlap. */
  starts?: Uint32Array
  ends?: Uint32Array
  children: Vector[]
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength)
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
}

export function aligned(bytes: Uint8Array): Uint8Array {
  return bytes.byteOffset % 8 === 0 ? bytesOf(bytes) : new Uint8Array(bytes)
}

export function wordsOf(bytes: Uint8Array): Uint32Array {
  return new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2)
}

/** A byte for each bit, lowest first. */
export function unpackBits(bits: Uint8Array, count: number): Uint8Array {
  const bytes = new Uint8Array(count)
  for (let at = 0; at < count; at++) bytes[at] = (bits[at >>> 3] >>> (at & 7)) & 1
  return bytes
}

export function withoutNulls(valid: Uint8Array | undefined): Uint8Array | undefined {
  return valid?.includes(0) ? valid : undefined
}

function pick<T extends Uint8Array | Uint32Array>(source: T, indices: Uint32Array, width: number): T {
  checkBytes(indices.length * width * source.BYTES_PER_ELEMENT)
  const target = new (source.constructor as new (length: number) => T)(indices.length * width)
  if (width === 1) {
    for (let at = 0; at < indices.length; at++) target[at] = source[indices[at]]
    return target
  }
  for (let at = 0, to = 0; at < indices.length; at++) {
    for (let from = indices[at] * width, left = width; left > 0; left--) target[to++] = source[from++]
  }
  return target
}

/** The slots at `indices`, null too wherever `valid` says so. Text and lists share their content with `vector`. */
export function take(type: ColumnType, vector: Vector, indices: Uint32Array, valid?: Uint8Array): Vector {
  const { data, starts, ends, children } = vector
  const width = type.kind === 'union' ? 1 : widthOf(type)
  const own = vector.valid && pick(vector.valid, indices, 1).map((flag, at) => flag & (valid?.[at] ?? 1))
  const fixed = (bytes: Uint8Array, size: number): Uint8Array =>
    size % 4 === 0 ? bytesOf(pick(wordsOf(bytes), indices, size / 4)) : pick(bytes, indices, size)
  return {
    length: indices.length,
    valid: own ?? valid,
    data: data && width !== undefined ? fixed(data, width) : data,
    starts: starts && pick(starts, indices, 1),
    ends: ends && pick(ends, indices, 1),
    children: type.kind === 'struct' ? children.map((child, at) => take(type.members[at], child, indices)) : children,
  }
}

export function slice(type: ColumnType, vector: Vector, start: number, end: number): Vector {
  if (end - start === vector.length) return vector
  const [length, width] = [end - start, widthOf(type)]
  if (width !== undefined) {
    const data = aligned(vector.data!.subarray(start * width, end * width))
    return { length, valid: vector.valid?.subarray(start, end), data, children: [] }
  }
  const indices = new Uint32Array(length).map((_, at) => start + at)
  return trimmed(take(type, vector, indices))
}

export function joinBytes(parts: Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0]
  const joined = new Uint8Array(checkBytes(parts.reduce((sum, { length }) => sum + length, 0)))
  let offset = 0
  for (const part of parts) joined.set(part, (offset += part.length) - part.length)
  return joined
}

export function concat(type: ColumnType, parts: Vector[]): Vector {
  if (parts.length === 1) return parts[0]
  const length = checkCount(parts.reduce((sum, part) => sum + part.length, 0))
  const validity = (part: Vector): Uint8Array => part.valid ?? new Uint8Array(part.length).fill(1)
  const valid = parts.some((part) => part.valid) ? joinBytes(parts.map(validity)) : undefined
  const children = childTypes(type).map((child, at) =>
    concat(
      child,
      parts.map((part) => part.children[at]),
    ),
  )
  if (type.kind === 'null' || type.kind === 'struct') return { length, valid, children }
  if (widthOf(type) !== undefined) return { length, valid, children, data: joinBytes(parts.map(({ data }) => data!)) }
  const [starts, ends] = [new Uint32Array(length), new Uint32Array(length)]
  // Pages that refer to one dictionary keep one copy of it.
  const placed = new Map<Uint8Array, number>()
  const childBases = children.map(() => 0)
  let [slot, bytes] = [0, 0]
  for (const part of parts) {
    if (part.data && !placed.has(part.data)) placed.set(part.data, (bytes += part.data.length) - part.data.length)
    const base = type.kind === 'list' ? childBases[0] : placed.get(part.data!)!
    for (let at = 0; at < part.length; at++, slot++) {
      const shift = type.kind === 'union' ? childBases[part.data![at]] : base
      starts[slot] = part.starts![at] + shift
      ends[slot] = part.ends![at] + shift
    }
    part.children.forEach((child, at) => (childBases[at] += child.length))
  }
  return {
    length,
    valid,
    starts,
    ends,
    children,
    data: type.kind === 'list' ? undefined : joinBytes([...placed.keys()]),
  }
}

/** Drops the text or bytes that no slot refers to, where that saves much. */
export function trimmed(vector: Vector): Vector {
  const { data, starts, ends, length, children } = vector
  if (!data || !starts || !ends || children.length > 0) return vector
  let size = 0
  for (let at = 0; at < length; at++) size += ends[at] - starts[at]
  if (size > data.length / 2) return vector
  const kept = { ...vector, data: new Uint8Array(size), starts: new Uint32Array(length), ends: new Uint32Array(length) }
  for (let at = 0, offset = 0; at < length; at++) {
    kept.data.set(data.subarray(starts[at], ends[at]), (kept.starts[at] = offset))
    kept.ends[at] = offset += ends[at] - starts[at]
  }
  return kept
}
