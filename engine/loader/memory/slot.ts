import { copyOf } from '../../runtime/memory.js'
import type { Place } from './packing.js'
import { readRegion, writeRegion, type Region } from './region.js'

const NEXT_TICKET = 0
const ARENA_UNITS = 1
/** Where the last parcel lies, plus one. */
const LAST_PARCEL = 2
/** Of the job in hand: the tickets that are done or cancelled, and those among them that nobody has reported. */
const FINISHED = 3
const UNREPORTED = 4
export const HEADER_LENGTH = 5
const UNIT_BYTES = 64
/** A parcel starts with the place of the one before, and its own length. */
const PARCEL_HEAD_BYTES = 8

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
  header.fill(0, FINISHED)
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

/**
 * Counts claimed tickets as finished, and returns how many the caller must report. `quietly` leaves its own to whoever
 * finishes the job's last.
 */
export function finish({ header }: Slot, { count }: Tickets, own: number, quietly = false): number {
  // Two must never both be last: the later could take the count of the slot's next job.
  if (own === 0) return 0
  if (quietly) Atomics.add(header, UNREPORTED, own)
  const isLast = Atomics.add(header, FINISHED, own) + own === count
  return (quietly ? 0 : own) + (isLast ? Atomics.exchange(header, UNREPORTED, 0) : 0)
}

/** Undefined where there is no room. The next slot's arena is then larger. */
function reserve({ header, arena }: Slot, byteLength: number): number | undefined {
  const offset = (Atomics.add(header, ARENA_UNITS, Math.ceil(byteLength / UNIT_BYTES)) >>> 0) * UNIT_BYTES
  return offset + byteLength <= arena.byteLength ? offset : undefined
}

export function putInArena(slot: Slot, bytes: Uint8Array): Place {
  const offset = reserve(slot, bytes.length)
  if (offset === undefined) return copyOf(bytes)
  writeRegion(slot.arena, offset, bytes)
  return offset
}

/** Leaves bytes for the worker that will collate the batch. False where the arena has no room. */
export function leaveParcel(slot: Slot, bytes: Uint8Array): boolean {
  const offset = reserve(slot, PARCEL_HEAD_BYTES + bytes.length)
  if (offset === undefined) return false
  const head = Int32Array.of(Atomics.exchange(slot.header, LAST_PARCEL, offset + 1), bytes.length)
  writeRegion(slot.arena, offset, new Uint8Array(head.buffer))
  writeRegion(slot.arena, offset + PARCEL_HEAD_BYTES, bytes)
  return true
}

export function parcelsIn({ header, arena }: Slot): Uint8Array[] {
  const parcels: Uint8Array[] = []
  for (let offset = Atomics.load(header, LAST_PARCEL) - 1; offset >= 0;) {
    const [before, length] = new Int32Array(copyOf(readRegion(arena, offset, PARCEL_HEAD_BYTES)).buffer)
    parcels.push(readRegion(arena, offset + PARCEL_HEAD_BYTES, length))
    offset = before - 1
  }
  return parcels
}

/** Whether some bytes found no room in the arena. */
export function hasSpilled({ header, arena }: Slot): boolean {
  return (Atomics.load(header, ARENA_UNITS) >>> 0) * UNIT_BYTES > arena.byteLength
}

/** Empties the arena, and returns the bytes that its last batch asked of it. */
export function resetArena({ header }: Slot): number {
  Atomics.store(header, LAST_PARCEL, 0)
  return (Atomics.exchange(header, ARENA_UNITS, 0) >>> 0) * UNIT_BYTES
}
