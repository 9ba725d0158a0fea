import { mayMove, noteSpelling, type Spelling } from '../../dataset/as-written.js'
import type { Field, Value } from '../../dataset/sample.js'
import { asBuffer } from '../../runtime/memory.js'
import { isFloat, itemSize, STORAGE, type DType } from '../../tensor/dtype.js'
import { elementReader } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import { HEAP_BYTES, oversizedValue } from '../table/budget.js'
import { putMember } from '../table/json.js'
import { utf8Slice } from '../table/utf8.js'
import { childTypes, type ColumnType } from './column-type.js'
import { check, tooLarge } from './faults.js'
import { signedInteger, spellDecimal, spellTime, timeCount } from './spelling.js'
import { joinBytes, viewOf, type Vector } from './vector.js'

export interface SlotReader {
  (slot: number): Value
  /** Only for a union with a member of floats, where the type cannot tell 1.0 from 1. */
  isFloat?: (slot: number) => boolean
}

interface Reading {
  /** Bytes are copied unless this is set, since a view would carry its whole buffer to other threads. */
  lend: boolean
  /** What the lists of the current cell take so far. Nulls and runs let a few stored bytes stand for millions. */
  heapBytes: number
}

const MAX_DECIMAL_BYTES = 1024

function sliceReader({ data, starts, ends }: Vector, width: number | undefined): (slot: number) => Uint8Array {
  if (width !== undefined) return (slot) => data!.subarray(slot * width, (slot + 1) * width)
  return (slot) => data!.subarray(starts![slot], ends![slot])
}

function intervalAt(view: DataView, slot: number, width: number): Value {
  const part = (at: number): number => view.getInt32(slot * width + 4 * at, true)
  if (width === 4) return { months: part(0), days: 0, nanoseconds: 0n }
  if (width === 8) return { months: 0, days: part(0), nanoseconds: BigInt(part(1)) * 1_000_000n }
  return { months: part(0), days: part(1), nanoseconds: view.getBigInt64(slot * width + 8, true) }
}

function likeReader({ isFloat }: SlotReader, read: SlotReader): SlotReader {
  return isFloat ? Object.assign(read, { isFloat }) : read
}

function nullable(valid: Uint8Array | undefined, read: SlotReader): SlotReader {
  return valid ? likeReader(read, (slot) => (valid[slot] ? read(slot) : null)) : read
}

/** Without the items of any list inside it. */
function heapBytesOf(type: ColumnType): number {
  if (type.kind === 'null' || type.kind === 'number') return HEAP_BYTES.scalar
  return (type.kind === 'list' ? [] : childTypes(type)).reduce<number>(
    (sum, member) => sum + heapBytesOf(member),
    HEAP_BYTES.container,
  )
}

function holdsFloat(type: ColumnType): boolean {
  return type.kind === 'number' && isFloat(type.dtype)
}

function presentValues(type: ColumnType, vector: Vector, reading: Reading): SlotReader {
  const { data = new Uint8Array(), starts, ends, children } = vector
  switch (type.kind) {
    case 'null':
      return () => null
    case 'number':
      return elementReader(type.dtype, new STORAGE[type.dtype](data.buffer, data.byteOffset, vector.length))
    case 'text': {
      const [text, { width }] = [asBuffer(data), type]
      if (width !== undefined) return (slot) => utf8Slice(text, slot * width, (slot + 1) * width)
      return (slot) => utf8Slice(text, starts![slot], ends![slot])
    }
    case 'bytes': {
      const slice = sliceReader(vector, type.width)
      return reading.lend ? slice : (slot) => new Uint8Array(slice(slot))
    }
    case 'uuid': {
      const slice = sliceReader(vector, type.width)
      return (slot) =>
        asBuffer(slice(slot))
          .toString('hex')
          .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
    }
    case 'decimal': {
      const slice = sliceReader(vector, type.width)
      return (slot) => {
        const bytes = slice(slot)
        check(bytes.length <= MAX_DECIMAL_BYTES, `a decimal is longer than ${MAX_DECIMAL_BYTES} bytes`)
        return spellDecimal(signedInteger(bytes, type.bigEndian), type.scale)
      }
    }
    case 'date':
    case 'time':
    case 'timestamp': {
      const view = viewOf(data)
      return (slot) => spellTime(timeCount(view, slot, type.width), type)
    }
    case 'interval':
      return (slot) => intervalAt(viewOf(data), slot, type.width)
    case 'list': {
      const item = valueReader(type.item, children[0], reading)
      const itemBytes = heapBytesOf(type.item)
      const spelling = holdsFloat(type.item) ? { floats: true as const } : undefined
      return (slot) => {
        const length = ends![slot] - starts![slot]
        const excess = oversizedValue((reading.heapBytes += length * itemBytes))
        if (excess) tooLarge(`it has ${excess}`)
        const list = Array.from({ length }, (_, at) => item(starts![slot] + at))
        const floats = item.isFloat && [...list.keys()].filter((at) => item.isFloat!(starts![slot] + at))
        return noteSpelling(list, floats ? { floats } : spelling)
      }
    }
    case 'union': {
      const members = type.members.map((member, at) => valueReader(member, children[at], reading))
      const read: SlotReader = (slot) => members[data[slot]](starts![slot])
      if (type.members.some((member, at) => holdsFloat(member) || members[at].isFloat))
        read.isFloat = (slot) =>
          holdsFloat(type.members[data[slot]]) || members[data[slot]].isFloat?.(starts![slot]) === true
      return read
    }
    case 'struct': {
      const members = type.members.map((member, at) => valueReader(member, children[at], reading))
      const { names } = type
      const spellingAt = (slot?: number): Spelling | undefined => {
        const floats = type.members.flatMap((member, at) =>
          holdsFloat(member) || (slot !== undefined && members[at].isFloat?.(slot)) ? (names?.[at] ?? at) : [],
        )
        return floats.length > 0 || names?.some(mayMove) ? { floats, order: names } : undefined
      }
      const [usual, varies] = [spellingAt(), members.some((member) => member.isFloat)]
      if (!names)
        return (slot) =>
          noteSpelling(
            members.map((member) => member(slot)),
            varies ? spellingAt(slot) : usual,
          )
      return (slot) => {
        const struct: Record<string, Value> = {}
        for (let at = 0; at < names.length; at++) putMember(struct, names[at], members[at](slot))
        return noteSpelling(struct, varies ? spellingAt(slot) : usual)
      }
    }
  }
}

function valueReader(type: ColumnType, vector: Vector, reading: Reading): SlotReader {
  return nullable(vector.valid, presentValues(type, vector, reading))
}

function cellReader(type: ColumnType, vector: Vector, lend: boolean): SlotReader {
  const reading = { lend, heapBytes: 0 }
  const read = valueReader(type, vector, reading)
  if (vector.children.length === 0) return read
  return likeReader(read, (slot) => {
    reading.heapBytes = 0
    return read(slot)
  })
}

/** The sizes and element ranges of one slot of nested lists, or undefined when they are ragged or hold a null. */
export function listExtent(vector: Vector, slot: number): { sizes: number[]; ranges: number[] } | undefined {
  const sizes: number[] = []
  const ranges: number[] = []
  const visit = ({ starts, ends, children: [child] }: Vector, at: number, axis: number): boolean => {
    const [start, end] = [starts![at], ends![at]]
    if ((sizes[axis] ??= end - start) !== end - start) return false
    if (child.valid?.subarray(start, end).includes(0)) return false
    if (child.children.length > 0) {
      for (let item = start; item < end; item++) if (!visit(child, item, axis + 1)) return false
    } else if (ranges.at(-1) === start) ranges[ranges.length - 1] = end
    else ranges.push(start, end)
    return true
  }
  return visit(vector, slot, 0) ? { sizes, ranges } : undefined
}

function tensorReader(vector: Vector, dtype: DType, shape: Field['shape']): SlotReader {
  let leaf = vector
  let depth = 0
  for (; leaf.children.length > 0; depth++) leaf = leaf.children[0]
  const [data, width] = [leaf.data!, itemSize(dtype)]
  return nullable(vector.valid, (slot) => {
    const extent = listExtent(vector, slot)
    check(extent, 'its lists are ragged or hold a null, against what the file declares')
    const { sizes, ranges } = extent
    const parts = []
    for (let at = 0; at < ranges.length; at += 2) parts.push(data.subarray(ranges[at] * width, ranges[at + 1] * width))
    // A flat list may stand for a tensor of a declared shape, and an empty one says nothing of the axes below it.
    const full = shape.map((size, axis) => (depth < shape.length ? size! : (size ?? sizes[axis] ?? 0)))
    check(
      depth < shape.length || sizes.every((size, axis) => size === full[axis]),
      'its lists are not of their declared size',
    )
    return new Tensor(dtype, full, joinBytes(parts))
  })
}

/** Reads a top-level column's slots as the values of `field`. */
export function columnReader(type: ColumnType, vector: Vector, field: Field, lend: boolean): SlotReader {
  if (type.kind === 'list' && field.kind === 'tensor') return tensorReader(vector, field.dtype as DType, field.shape)
  if (!('digits' in type) || field.kind !== 'number') return cellReader(type, vector, lend)
  const view = viewOf(vector.data!)
  return nullable(vector.valid, (slot) => {
    const count = timeCount(view, slot, type.width)
    check(count === BigInt.asIntN(64, count), 'its count of nanoseconds is beyond int64')
    return count
  })
}
