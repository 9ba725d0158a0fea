// AssemblyScript, compiled to WebAssembly. It indexes a scan, and copies a rectangle of its units into a new one.
// cut.ts lays out the memory, with slack around each area.

import { copyShifted, stuff } from './bytes'
import { codeOfSize, lookUp } from './huffman'
import { BLOCK_BYTES, BLOCKS, DC_VALUES, passBlocks } from './walk'

export { checksum } from '../../../runtime/assembly/checksum'
export { unstuff } from './bytes'
export { prepareTable } from './huffman'

const WRITTEN_DC_VALUES: u32 = 16
/** The position in bits, and three DC values, at the end of the unit before. */
const ENTRY_BYTES: u32 = 10

let top: u32 = 0
let bottom: u32 = 0
let blocks: u32 = 0
let interval: u32 = 0
let entries: u32 = 0
let spacing: u32 = 0

let position: u32 = 0
let unit: u32 = 0

let writeAt: u32 = 0
let pending: u64 = 0
let pendingCount: u32 = 0

/** Starts on a stream that restarts after each `every` units, and has an entry in `index` for each `apart`. */
export function open(start: u32, length: u32, unitBlocks: u32, every: u32, index: u32, apart: u32): void {
  top = start
  bottom = start - length
  blocks = unitBlocks
  interval = every
  entries = index
  spacing = apart
  position = unit = 0
}

/** Call before each unit that may start an interval. Returns how many units are left of its interval. */
function restartIfDue(): u32 {
  const done = unit % interval
  if (done === 0) {
    position = (position + 7) & ~7
    store<u64>(DC_VALUES, 0)
  }
  return interval - done
}

function walkTo(target: u32): bool {
  while (unit < target) {
    const count = min(restartIfDue(), target - unit)
    position = passBlocks(top, bottom, position, 0, count * blocks, blocks)
    if (!position) return false
    unit += count
  }
  return true
}

/** Fills the index. False unless the stream is exactly `units` units, whose intervals end where `ends` says. */
export function survey(units: u32, ends: u32): bool {
  memory.fill(entries, 0, ENTRY_BYTES)
  while (unit < units) {
    if (!walkTo(min(units, unit + min(spacing - (unit % spacing), interval - (unit % interval))))) return false
    const isEnd = unit % interval === 0 || unit === units
    if (isEnd && (position + 7) >> 3 !== load<u32>(ends + 4 * ((unit - 1) / interval))) return false
    if (unit % spacing !== 0) continue
    const entry = entries + (unit / spacing) * ENTRY_BYTES
    store<u32>(entry, position)
    memory.copy(entry + 4, DC_VALUES, 6)
  }
  return true
}

/** Keeps the first of each `every` of the index's `count` entries. */
export function thin(count: u32, every: u32): void {
  for (let at = every, to = entries + ENTRY_BYTES; at < count; at += every, to += ENTRY_BYTES) {
    store<u64>(to, load<u64>(entries + at * ENTRY_BYTES))
    store<u16>(to, load<u16>(entries + at * ENTRY_BYTES, 8), 8)
  }
}

function seek(target: u32): void {
  const nearest = target - (target % spacing)
  if (unit < nearest || unit > target) {
    const entry = entries + (target / spacing) * ENTRY_BYTES
    position = load<u32>(entry)
    store<u64>(DC_VALUES, load<u64>(entry, 4))
    unit = nearest
  }
  walkTo(target)
}

function bitsAt(from: u32): u64 {
  return load<u64>(top - 8 - (from >> 3)) << (from & 7)
}

/** Takes from 1 to 56 bits, from the low end of `bits`. */
function write(bits: u64, count: u32): void {
  pending = (pending << count) | bits
  pendingCount += count
  store<u64>(writeAt - 8, pending << (64 - pendingCount))
  writeAt -= pendingCount >> 3
  pendingCount &= 7
}

function copyFrom(from: u32): void {
  if (position - from > 128) {
    // Once the written bits end at a byte, the rest moves by whole vectors.
    const count = 8 - pendingCount
    write(bitsAt(from) >> (64 - count), count)
    from += count
    const bytes = (position - from) >> 3
    copyShifted(top - (from >> 3), from & 7, writeAt, bytes)
    from += 8 * bytes
    writeAt -= bytes
  }
  for (; from < position; from += 56) {
    const count = min<u32>(56, position - from)
    inline.always(write(inline.always(bitsAt(from)) >> (64 - count), count))
  }
}

/** Copies a unit whose DC values do not follow from the last ones written. */
function joinUnit(): void {
  for (let at: u32 = 0; at < blocks; at++) {
    const table = load<u32>(BLOCKS + at * BLOCK_BYTES)
    const component = 2 * load<u32>(BLOCKS + at * BLOCK_BYTES, 8)
    const rest = position + (lookUp(table, bitsAt(position)) & 255)
    position = passBlocks(top, bottom, position, at, 1, blocks)
    const value = <i32>load<i16>(DC_VALUES + component)
    const change = value - <i32>load<i16>(WRITTEN_DC_VALUES + component)
    store<i16>(WRITTEN_DC_VALUES + component, value)
    const size = 32 - clz(abs(change))
    const code = codeOfSize(table, size)
    write(((code >> 8) << size) | ((<u32>(change < 0 ? change - 1 : change)) & ((1 << size) - 1)), (code & 255) + size)
    copyFrom(rest)
  }
  unit++
}

/**
 * Writes to `target` a scan of `rows` runs of `width` units, each `stride` after the last, and returns where it ends.
 * The new stream is first built below `scratch`.
 */
export function cut(first: u32, width: u32, rows: u32, stride: u32, scratch: u32, target: u32): u32 {
  writeAt = scratch
  pendingCount = 0
  store<u64>(WRITTEN_DC_VALUES, 0)
  for (let start = first; start < first + rows * stride; start += stride) {
    seek(start)
    while (unit < start + width) {
      const end = unit + min(restartIfDue(), start + width - unit)
      joinUnit()
      const from = position
      seek(end)
      copyFrom(from)
      store<u64>(WRITTEN_DC_VALUES, load<u64>(DC_VALUES))
    }
  }
  write(127, 7)
  return stuff(scratch, scratch - writeAt, target)
}
