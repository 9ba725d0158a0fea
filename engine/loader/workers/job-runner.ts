import { setImmediate as nextTurn } from 'node:timers/promises'
import type { MessagePort } from 'node:worker_threads'
import { serialiseError } from '../../errors/errors.js'
import { reclaimShared } from '../../runtime/reclaim.js'
import { ownBytes } from '../batch/copy-out.js'
import { BatchCollator } from './batch-collator.js'
import { Status, type FromWorker, type Job, type Report, type ToWorker, type WorkerSetup } from './protocol.js'
import { mixStrip } from './mix-strip.js'
import { SampleBuilder } from './sample-builder.js'
import { nameSample } from './sample-error.js'
import { slotBytes } from '../memory/slot-pool.js'
import { claim, finish, type Slot } from '../memory/slot.js'
import { Stopwatch } from './stopwatch.js'

/** Yielding lets messages in, lets native decoders free memory, and with no workers keeps the caller responsive. */
const YIELD_EVERY_MS = 8

/** A worker's loop: it takes jobs in order, and works on each until its tickets are gone. */
export class JobRunner {
  private readonly slots = new Map<number, Slot>()
  private readonly waiting: Job[] = []
  private readonly watch: Stopwatch
  private builder?: SampleBuilder
  private collator?: BatchCollator
  private running = true
  private retiring = false
  private closed = false
  private yieldedAt = 0

  constructor(
    private readonly setup: WorkerSetup,
    private readonly status: Int32Array,
    private readonly send: (message: FromWorker, transfers?: ArrayBuffer[]) => void,
    private readonly place: 'thread' | 'inline',
  ) {
    this.watch = new Stopwatch(status)
    void this.start()
  }

  receive(message: ToWorker): void {
    if (message.type === 'forget') {
      const slot = this.slots.get(message.slotId)
      if (slot) reclaimShared(slotBytes(slot))
      this.slots.delete(message.slotId)
      return
    }
    if (message.type === 'retire') this.retiring = true
    else {
      if (message.slot) this.slots.set(message.slot.id, message.slot)
      if (message.job.urgent) this.waiting.splice(this.afterFinishing(), 0, message.job)
      else this.waiting.push(message.job)
    }
    if (!this.running) void this.drain()
  }

  /** For a runner in the calling thread, which cannot be ended from outside. */
  close(): void {
    this.retiring = this.closed = true
    this.builder?.close()
  }

  /** Batches are finished in the order that they were built, and before any is begun. */
  private afterFinishing(): number {
    return this.waiting.findLastIndex((other) => other.work.kind !== 'samples') + 1
  }

  private async start(): Promise<void> {
    try {
      const builder = (this.builder = await SampleBuilder.create(this.setup, this.watch))
      this.collator = await BatchCollator.create(this.setup, (index) => nameSample(builder.reader, index))
    } catch (error) {
      this.send({ type: 'broken', error: serialiseError(error) })
      return
    }
    this.send({ type: 'ready', runLength: this.builder.runLength })
    await this.drain()
  }

  private async drain(): Promise<void> {
    this.running = true
    while (!this.retiring && this.waiting.length > 0) {
      // With no workers, this is when the consumer gets the batch before.
      if (this.place === 'inline') await this.yieldTurn()
      const job = this.waiting.shift()!
      const slot = this.slots.get(job.slotId)
      if (slot)
        await this.share(
          job,
          job.rows ? { ...slot, rows: slot.rows.map((own, field) => job.rows![field] ?? own) } : slot,
        )
    }
    if (this.retiring) this.send({ type: 'retired' })
    else this.running = false
  }

  private async yieldTurn(): Promise<void> {
    await nextTurn()
    this.yieldedAt = performance.now()
  }

  private async share(job: Job, slot: Slot): Promise<void> {
    const { id, tickets, work } = job
    const builder = this.builder!
    const runLength = work.kind === 'samples' ? builder.runLength : 1
    const spans = this.setup.trace ? [] : undefined
    const report: Report = {
      type: 'report',
      jobId: id,
      tickets: 0,
      values: [],
      crops: [],
      sounds: [],
      failures: [],
      spans,
    }
    let transfers: ArrayBuffer[] | undefined
    // Set before any claim and cleared after the report, so that a death in between is always traced to this job.
    Atomics.store(this.status, Status.position, 0)
    Atomics.store(this.status, Status.job, id)
    while (!this.retiring) {
      const position = claim(slot, tickets, runLength)
      const count = Math.min(runLength, tickets.count - position)
      if (count === 0) break
      if (work.kind === 'samples') await builder.build(work, position, count, slot, report)
      else {
        this.watch.start(report, 0, work.indices[0], 'collate')
        if (work.kind === 'mix') mixStrip(work, work.strips[position])
        else if (work.kind === 'collate') transfers = await this.collator!.collate(work, slot, report)
        else transfers = (report.copies = work.sources.map(ownBytes)).map(({ buffer }) => buffer)
        this.watch.stop()
      }
      report.tickets += count
      if (transfers) break
      if (performance.now() - this.yieldedAt > YIELD_EVERY_MS) await this.yieldTurn()
      // A batch that only needs finishing would otherwise wait for all the samples of the one after it.
      if (work.kind === 'samples' && (this.waiting[0]?.work.kind ?? 'samples') !== 'samples') {
        this.waiting.splice(this.waiting.findLastIndex(({ urgent }) => urgent) + 1, 0, job)
        break
      }
    }
    // Once closed, the slot may serve another job.
    if (report.tickets > 0 && !this.closed) this.conclude(job, slot, report, transfers)
    Atomics.store(this.status, Status.job, 0)
  }

  /** Each message wakes the thread that owns the loader, so a share with nothing to tell is only counted. */
  private conclude({ tickets, work }: Job, slot: Slot, report: Report, transfers?: ArrayBuffer[]): void {
    this.collator!.seal(report, slot)
    const { values, crops, sounds, failures } = report
    const isQuiet =
      (work.kind === 'samples' || work.kind === 'mix') &&
      !this.setup.trace &&
      values.length + crops.length + sounds.length + failures.length === 0
    this.watch.moveTallyTo(this.setup.totals)
    report.tickets = finish(slot, tickets, report.tickets, isQuiet)
    if (report.tickets > 0) this.send(report, transfers)
  }
}

export interface JobLoopInput {
  setup: WorkerSetup
  /** The thread may have started before a variable was set. */
  environment: NodeJS.ProcessEnv
  status: Int32Array
  inbox: MessagePort
}

export default function jobLoop(
  { setup, environment, status, inbox }: JobLoopInput,
  send: (message: FromWorker, transfers?: ArrayBuffer[]) => void,
): Promise<never> {
  Object.assign(process.env, environment)
  const runner = new JobRunner(setup, status, send, 'thread')
  inbox.on('message', (message: ToWorker) => runner.receive(message))
  return new Promise(() => undefined)
}
