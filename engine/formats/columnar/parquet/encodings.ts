import { alpDecode } from 'hyparquet/src/alp.js'
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js'
import { readVarInt } from 'hyparquet/src/thrift.js'
import { check, checkBytes, unsupported } from '../faults.js'
import { aligned, bytesOf, unpackBits, viewOf, type Vector } from '../vector.js'
import type { Leaf } from './parquet-schema.js'

/* Values go straight into vectors. hyparquet's own page reader makes an object of each, and trusts run lengths. */

interface Cursor {
  view: DataView
  offset: number
}

const SHORT = 'a page ends before its values do'

/** Fills `output` from the hybrid of run-length and bit-packed encodings. */
export function readHybrid(bytes: Uint8Array, width: number, output: Uint8Array | Uint32Array): void {
  check(width <= 32, 'a bit width is above 32')
  if (width === 0) return
  const cursor = { view: viewOf(bytes), offset: 0 }
  const mask = width === 32 ? -1 : 2 ** width - 1
  for (let done = 0; done < output.length;) {
    check(cursor.offset < bytes.length, SHORT)
    const header = readVarInt(cursor) >>> 0
    const packed = (header & 1) === 1
    const count = Math.min((header >>> 1) * (packed ? 8 : 1), output.length - done)
    let at = cursor.offset
    check(at + Math.ceil(((packed ? count : 1) * width) / 8) <= bytes.length, SHORT)
    cursor.offset += packed ? (header >>> 1) * width : Math.ceil(width / 8)
    if (!packed) {
      let value = 0
      for (let shift = 0; at < cursor.offset; shift += 8) value |= bytes[at++] << shift
      output.fill(value, done, (done += count))
      continue
    }
    // `held` has the unread bits of the byte last loaded.
    for (let held = 0, bits = 0, end = done + count; done < end; done++) {
      let value = held
      for (; bits < width; bits += 8) value |= bytes[at++] << bits
      bits -= width
      held = bytes[at - 1] >>> (8 - bits)
      output[done] = value & mask
    }
  }
}

/** The bytes after a 32-bit length. */
export function prefixed(bytes: Uint8Array): Uint8Array {
  const length = viewOf(bytes).getUint32(0, true)
  check(4 + length <= bytes.length, SHORT)
  return bytes.subarray(4, 4 + length)
}

function fixed(data: Uint8Array, length: number): Vector {
  return { length, data: aligned(data), children: [] }
}

function readPlain(bytes: Uint8Array, count: number, { physical, width }: Leaf): Vector {
  check(count * (physical === 'BOOLEAN' ? 1 / 8 : (width ?? 4)) <= bytes.length, SHORT)
  if (physical === 'BOOLEAN') return fixed(unpackBits(bytes, count), count)
  if (width !== undefined) return fixed(bytes.subarray(0, count * width), count)
  const view = viewOf(bytes)
  const [starts, ends] = [new Uint32Array(count), new Uint32Array(count)]
  for (let at = 0, offset = 0; at < count; at++) {
    starts[at] = offset + 4
    offset += 4 + view.getUint32(offset, true)
    check(offset <= bytes.length, SHORT)
    ends[at] = offset
  }
  return { length: count, data: bytesOf(bytes), starts, ends, children: [] }
}

function readDeltas<T extends Int32Array | BigInt64Array>(cursor: Cursor, output: T): T {
  const header = { ...cursor }
  const [blockSize, miniblocks, count] = [readVarInt(header), readVarInt(header), readVarInt(header)]
  check(blockSize > 0 && miniblocks > 0 && blockSize % (8 * miniblocks) === 0, 'a delta header is damaged')
  check(count === output.length, 'a delta header does not match its page')
  deltaBinaryUnpack(cursor, output.length, output)
  return output
}

function readDeltaLengths(bytes: Uint8Array, cursor: Cursor, count: number): Vector {
  const lengths = readDeltas(cursor, new Int32Array(count))
  const [starts, ends] = [new Uint32Array(count), new Uint32Array(count)]
  for (let at = 0, { offset } = cursor; at < count; at++) {
    check(lengths[at] >= 0 && offset + lengths[at] <= bytes.length, SHORT)
    starts[at] = offset
    ends[at] = offset += lengths[at]
  }
  return { length: count, data: bytesOf(bytes), starts, ends, children: [] }
}

/** Each value is a prefix of the one before, then a suffix of its own. */
function readDeltaStrings(bytes: Uint8Array, cursor: Cursor, count: number, width: number | undefined): Vector {
  const prefixes = readDeltas(cursor, new Int32Array(count))
  const suffixes = readDeltaLengths(bytes, cursor, count)
  const [starts, ends] = [new Uint32Array(count), new Uint32Array(count)]
  let total = 0
  for (let at = 0, previous = 0; at < count; at++) {
    check(prefixes[at] >= 0 && prefixes[at] <= previous, 'a prefix is longer than the value before it')
    previous = prefixes[at] + suffixes.ends![at] - suffixes.starts![at]
    check(width === undefined || previous === width, 'a value is not of its fixed length')
    starts[at] = total
    ends[at] = total += previous
  }
  const data = new Uint8Array(checkBytes(total))
  for (let at = 0; at < count; at++) {
    if (at > 0) data.copyWithin(starts[at], starts[at - 1], starts[at - 1] + prefixes[at])
    data.set(bytes.subarray(suffixes.starts![at], suffixes.ends![at]), starts[at] + prefixes[at])
  }
  return width === undefined ? { length: count, data, starts, ends, children: [] } : fixed(data, count)
}

function readSplitStreams(bytes: Uint8Array, count: number, width: number): Vector {
  check(bytes.length === count * width, 'a page of split streams is not the size of its values')
  const data = new Uint8Array(count * width)
  for (let stream = 0, from = 0; stream < width; stream++) {
    for (let to = stream; to < data.length; to += width) data[to] = bytes[from++]
  }
  return fixed(data, count)
}

/** A page's values in their physical type, for every encoding but the dictionary's. */
export function readValues(bytes: Uint8Array, encoding: string | undefined, count: number, leaf: Leaf): Vector {
  const { physical, width } = leaf
  const cursor = { view: viewOf(bytes), offset: 0 }
  if (encoding === 'PLAIN' || count === 0) return readPlain(bytes, count, leaf)
  if (encoding === 'RLE' && physical === 'BOOLEAN') {
    const flags = new Uint8Array(count)
    readHybrid(prefixed(bytes), 1, flags)
    return fixed(flags, count)
  }
  if (encoding === 'DELTA_BINARY_PACKED' && (physical === 'INT32' || physical === 'INT64')) {
    return fixed(
      bytesOf(readDeltas(cursor, physical === 'INT32' ? new Int32Array(count) : new BigInt64Array(count))),
      count,
    )
  }
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && physical === 'BYTE_ARRAY') return readDeltaLengths(bytes, cursor, count)
  if (encoding === 'DELTA_BYTE_ARRAY' && physical.endsWith('BYTE_ARRAY'))
    return readDeltaStrings(bytes, cursor, count, width)
  if (encoding === 'BYTE_STREAM_SPLIT' && width !== undefined) return readSplitStreams(bytes, count, width)
  if (encoding === 'ALP')
    return fixed(bytesOf(alpDecode(cursor, count, physical) as Float32Array | Float64Array), count)
  return unsupported(`${physical} values have the encoding ${encoding ?? 'of a later format version'}`)
}
