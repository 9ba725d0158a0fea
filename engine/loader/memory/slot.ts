import { copyOf } from '../../runtime/memory.js'
import type { Place } from './packing.js'
import { writeRegion, type Region } from './region.js'

const NEXT_TICKET = 0
const ARENA_UNITS = 1
const UNIT_BYTES = 64

/** The memory in which one batch is built. Workers keep it by `id`. */
export interface Slot {
  id: number
  /** How many samples it has rows for. */
  capacity: number
  header: Int32Array
  /** For each field of a fixed shape, its stacked rows. Those known by their address serve one batch only. */
  rows: (Region | null)[]
  /** Where workers put tensors whose size is not known beforehand. */
  arena: Region
}

/**
 * A job owns `count` tickets from `first`, one for each piece of its work. A slot's counter only ever rises, so a
 * slow worker that comes to a job after the slot was reused finds none of that job's tickets left.
 */
export interface Tickets {
  first: number
  count: number
}

export function issueTickets({ header }: Slot, count: number): Tickets {
  return { first: Atomics.load(header, NEXT_TICKET), count }
}

/** Takes up to `most` tickets, and returns the position of the first, or `count` when none is left. */
export function claim({ header }: Slot, { first, count }: Tickets, most: number): number {
  for (;;) {
    const next = Atomics.load(header, NEXT_TICKET)
    const position = (next - first) >>> 0
    if (position >= count) return count
    if (Atomics.compareExchange(header, NEXT_TICKET, next, next + Math.min(most, count - position)) === next)
      return position
  }
}

export function putInArena({ header, arena }: Slot, bytes: Uint8Array): Place {
  const offset = (Atomics.add(header, ARENA_UNITS, Math.ceil(bytes.length / UNIT_BYTES)) >>> 0) * UNIT_BYTES
  if (offset + bytes.length > arena.byteLength) return copyOf(bytes)
  writeRegion(arena, offset, bytes)
  return offset
}

/** Whether some bytes found no room in the arena. */
export function hasSpilled({ header, arena }: Slot): boolean {
  return (Atomics.load(header, ARENA_UNITS) >>> 0) * UNIT_BYTES > arena.byteLength
}

/** Empties the arena, and returns the bytes that its last batch asked of it. */
export function resetArena({ header }: Slot): number {
  return (Atomics.exchange(header, ARENA_UNITS, 0) >>> 0) * UNIT_BYTES
}
