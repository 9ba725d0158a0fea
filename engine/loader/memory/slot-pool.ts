import { MAX_BUFFER_BYTES, sharedArray, sharedBytes } from '../../runtime/memory.js'
import { reclaimShared } from '../../runtime/reclaim.js'
import type { RingFile } from '../../runtime/ring-file.js'
import type { FreshRows } from './fresh-rows.js'
import type { Region } from './region.js'
import { HEADER_LENGTH, resetArena, type Slot } from './slot.js'

/** Room to spare when an arena grows, so that it soon stops growing. */
const ARENA_HEADROOM = 1.5

export interface SlotPoolOptions {
  /** The bytes of one row of each field, or null for a field with no fixed shape. */
  rowBytes: (number | null)[]
  /** Gives some fields new rows for each batch. */
  fresh?: FreshRows
  /** Files to keep rows and outputs, or arenas, in, instead of shared memory. */
  rowRing?: RingFile
  arenaRing?: RingFile
  onDrop(slot: Slot): void
}

export function slotBytes({ rows, arena }: Slot): number {
  return rows.reduce(
    (sum, region) => sum + (region && !('address' in region) ? region.byteLength : 0),
    arena.byteLength,
  )
}

function allocate(byteLength: number, ring?: RingFile): Region {
  return ring && byteLength > 0 ? ring.allocateMapped(byteLength) : sharedBytes(byteLength)
}

/** Reuses slots, since shared memory is freed too slowly to allocate it for each batch. */
export class SlotPool {
  /** Held by all slots, free or in use. */
  bytes = 0
  /** What an arena needs for each sample, learnt from the batches so far. */
  arenaBytesPerSample = 0
  /** Where each slot's loose fields are collated to, and the size that the batches so far call for. */
  private readonly outputs = new Map<number, Region>()
  private outputBytes = 0
  private free: Slot[] = []
  private inUse = 0
  private capacity = 0
  private limit = 0
  private nextId = 1

  constructor(private readonly options: SlotPoolOptions) {}

  /** What a new slot would take. */
  get bytesEach(): number {
    const rowBytes = this.options.rowBytes.reduce<number>((sum, bytes) => sum + (bytes ?? 0), 0)
    return this.capacity * rowBytes + this.arenaBytes(this.capacity)
  }

  /** Sets the samples in a slot, and how many slots are kept. */
  configure(capacity: number, limit: number): void {
    if (capacity !== this.capacity) {
      this.options.fresh?.clear()
      this.outputBytes = 0
    }
    this.capacity = capacity
    this.limit = limit
    this.trim()
  }

  take(samples: number): Slot {
    const slot = (samples <= this.capacity && this.free.pop()) || this.create(Math.max(samples, this.capacity))
    const fresh = this.options.fresh?.take(samples, this.capacity)
    this.inUse++
    return fresh ? { ...slot, rows: slot.rows.map((region, field) => fresh[field] ?? region) } : slot
  }

  /** Undefined until a batch has asked for one. */
  outputOf({ id }: Slot): Region | undefined {
    if ((this.outputs.get(id)?.byteLength ?? 0) < this.outputBytes) {
      this.dropOutput(id, this.options.rowRing)
      this.outputs.set(id, allocate(this.outputBytes, this.options.rowRing))
      this.bytes += this.outputs.get(id)!.byteLength
    }
    return this.outputs.get(id)
  }

  noteOutput(needed: number): void {
    if (needed > this.outputBytes) this.outputBytes = Math.min(MAX_BUFFER_BYTES, Math.ceil(ARENA_HEADROOM * needed))
  }

  /** Takes back a slot that no worker will write to again. It held a batch of `samples`. */
  give(slot: Slot, samples: number): void {
    const needed = resetArena(slot)
    if (needed > slot.arena.byteLength) {
      const perSample = (ARENA_HEADROOM * needed) / Math.max(samples, slot.capacity / 2)
      this.arenaBytesPerSample = Math.max(this.arenaBytesPerSample, perSample)
    }
    this.inUse--
    // A free slot must not keep its last batch's own memory alive.
    if (this.options.fresh)
      slot = { ...slot, rows: slot.rows.map((region) => (region && 'address' in region ? null : region)) }
    this.free.push(slot)
    this.trim()
  }

  /** Gives up a slot that a failed worker may still write to. Its room is never used again. */
  retire(slot: Slot): void {
    this.inUse--
    this.dropOutput(slot.id)
    this.forget(slot)
  }

  private arenaBytes(capacity: number): number {
    return Math.min(MAX_BUFFER_BYTES, Math.ceil(this.arenaBytesPerSample * capacity))
  }

  private create(capacity: number): Slot {
    const { rowBytes, fresh, rowRing, arenaRing } = this.options
    const slot: Slot = {
      id: this.nextId++,
      capacity,
      header: sharedArray(Int32Array, HEADER_LENGTH),
      rows: rowBytes.map((bytes, field) =>
        bytes === null || fresh?.rowBytes[field] ? null : allocate(bytes * capacity, rowRing),
      ),
      arena: allocate(this.arenaBytes(capacity), arenaRing),
    }
    this.bytes += slotBytes(slot)
    return slot
  }

  private trim(): void {
    const { rowRing, arenaRing } = this.options
    let room = Math.max(this.limit - this.inUse, Math.min(this.limit, 1))
    this.free = this.free.filter((slot) => {
      const fits = slot.capacity === this.capacity && slot.arena.byteLength >= this.arenaBytes(this.capacity)
      if (fits && room-- > 0) return true
      for (const region of slot.rows) if (region && 'fd' in region) rowRing?.release(region)
      if ('fd' in slot.arena) arenaRing?.release(slot.arena)
      this.dropOutput(slot.id, rowRing)
      this.forget(slot)
      return false
    })
  }

  /** With `ring`, its extent may be used again. */
  private dropOutput(id: number, ring?: RingFile): void {
    const output = this.outputs.get(id)
    if (!output) return
    this.outputs.delete(id)
    this.bytes -= output.byteLength
    if ('fd' in output) ring?.release(output)
    else reclaimShared(output.byteLength)
  }

  private forget(slot: Slot): void {
    this.bytes -= slotBytes(slot)
    this.options.onDrop(slot)
    reclaimShared(slotBytes(slot))
  }
}
