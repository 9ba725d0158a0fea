import type { ReadAhead } from '../ahead/read-ahead.js'
import type { BatchFactory, BuiltBatch, Order } from './batch-factory.js'
import type { Schedule } from '../plan/schedule.js'
import type { EpochPlan, Position, Rest } from '../types.js'

/** Smaller slots are not worth saving, and may fill faster than orders can follow. */
const LARGE_SLOT_BYTES = 8 * 2 ** 20

interface Entry {
  position: Position
  order: Order
  ready: boolean
}

/** The batches ahead of the consumer, in order. New ones are ordered only as the consumer takes them. */
export class PrefetchQueue {
  /** Whether to go on into the next epoch when this one is all ordered. */
  private lookAhead = false
  private entries: Entry[] = []
  private wanted?: Position
  private planned?: { epoch: number; rest?: Rest; plan?: EpochPlan; loading: Promise<void> }
  private limit = 1
  private schedule!: Schedule

  /** How much longer the consumer has lately waited for batches than it has spent on them. It starts by waiting. */
  private hungerMs = 1
  private handedAt?: number

  constructor(
    private readonly factory: BatchFactory,
    private readonly ahead?: ReadAhead,
  ) {
    factory.onReport = () => this.fill()
  }

  get inFlight(): number {
    return this.entries.length
  }

  get ready(): number {
    return this.entries.reduce((count, { ready }) => count + Number(ready), 0)
  }

  configure(schedule: Schedule, limit: number): void {
    if (schedule !== this.schedule) {
      this.clear()
      this.planned = undefined
    }
    this.schedule = schedule
    this.limit = limit
    for (const entry of this.entries.splice(limit)) entry.order.cancel()
    this.fill()
  }

  /** Waits for the batch at `position`. Undefined means that the queue was cleared meanwhile: ask again. */
  async take(position: Position, lookAhead: boolean): Promise<BuiltBatch | undefined> {
    const { epoch, batch: number, rest } = position
    if (this.wanted?.epoch !== epoch || this.wanted.batch !== number || this.wanted.rest !== rest) this.clear()
    const wanted = (this.wanted = { ...position })
    const askedAt = performance.now()
    this.lookAhead = lookAhead
    this.fill()
    if (this.entries.length === 0) await this.planned?.loading
    const [head] = this.entries
    if (this.wanted !== wanted || !head) return undefined
    const batch = await head.order.result.catch((error: unknown) => {
      if (this.entries[0] === head) throw error
    })
    if (!batch || this.entries[0] !== head) return undefined
    this.entries.shift()
    this.wanted = this.after(head.position)
    const awayMs = askedAt - (this.handedAt ?? askedAt)
    this.handedAt = performance.now()
    this.hungerMs = this.hungerMs / 2 + (this.handedAt - askedAt - awayMs)
    // While the workers have plenty to do, the next order can wait a turn for this batch's slot, and so saves a large one.
    const hasPlenty = this.inFlight - this.ready >= 2 || this.canSaveSlots()
    if (hasPlenty && this.factory.slots.bytesEach >= LARGE_SLOT_BYTES) setImmediate(() => this.fill())
    else this.fill()
    return batch
  }

  clear(): void {
    this.wanted = this.handedAt = undefined
    for (const entry of this.entries.splice(0)) entry.order.cancel()
  }

  private after({ epoch, batch, worldSize, rest }: Position): Position | undefined {
    if (batch + 1 < this.schedule.batches(rest)) return { epoch, batch: batch + 1, worldSize, rest }
    return this.lookAhead ? this.schedule.startOf(epoch + 1) : undefined
  }

  /** A consumer that mostly waits takes each batch as it comes, so orders far ahead would only take more slots. */
  private canSaveSlots(): boolean {
    const { slots, workers } = this.factory
    return this.hungerMs > 0 && slots.bytesEach >= LARGE_SLOT_BYTES && workers.hasBacklog
  }

  private fill(): void {
    while (this.wanted && this.entries.length < this.limit) {
      if (this.inFlight - this.ready >= 2 && this.canSaveSlots()) return
      const last = this.entries.at(-1)
      const next = last ? this.after(last.position) : this.wanted
      const plan = next && this.planFor(next)
      if (!next || !plan) return
      const work = this.schedule.work(plan, next.epoch, next.batch)
      const order = this.factory.order(work, false, this.ahead?.upTo(plan, next.batch))
      const entry = { position: next, order, ready: false }
      order.result.then(
        () => (entry.ready = true),
        () => undefined,
      )
      this.entries.push(entry)
    }
  }

  /** Undefined while the plan is being drawn. Filling goes on once it is there. */
  private planFor({ epoch, rest }: Position): EpochPlan | undefined {
    if (this.planned?.epoch === epoch && this.planned.rest === rest) return this.planned.plan
    const planned: NonNullable<PrefetchQueue['planned']> = {
      epoch,
      rest,
      loading: this.schedule.plan(epoch, undefined, rest).then((plan) => {
        planned.plan = plan
        this.fill()
      }),
    }
    planned.loading.catch(() => undefined)
    this.planned = planned
    return undefined
  }
}
