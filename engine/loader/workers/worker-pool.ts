import { setTimeout as delay } from 'node:timers/promises'
import { BatchscopeError, reviveError, STAGES, type Stage } from '../../errors/errors.js'
import { sharedArray } from '../../runtime/memory.js'
import { ThreadCrash } from '../../runtime/thread.js'
import { Status, ticketCount, type FromWorker, type Job, type Report, type WorkerSetup } from './protocol.js'
import { claim, finish, issueTickets, type Slot } from '../memory/slot.js'
import { startInline, startThread, workerThreads, type WorkerEvents, type WorkerHandle } from './worker-handle.js'

/** Starting a worker may import large modules, so it is given at least this long. */
const START_TIMEOUT_MS = 30_000
/** A thread stuck in a system call cannot be ended. It runs no more of our code, so it is not waited for. */
const STOP_WAIT_MS = 5000

export type Outcome =
  | { kind: 'done'; reports: Report[] }
  /** No worker will touch the slot again. */
  | { kind: 'cancelled' }
  /** A worker failed during the job. Others may still be writing to the slot. Position −1 blames no sample. */
  | { kind: 'fault'; position: number; stage: Stage; reason: string }
  | { kind: 'broken'; error: BatchscopeError }

export interface Run {
  outcome: Promise<Outcome>
  cancel(): void
}

interface OpenJob {
  job: Job
  slot: Slot
  reports: Report[]
  /** The workers that were given it, if the others were not. */
  only?: Member[]
  /** Tickets not yet reported or cancelled. */
  owed: number
  cancelled: boolean
  settle(outcome: Outcome): void
}

interface Member {
  /** From 1, or 0 for the calling thread. */
  number: number
  handle: WorkerHandle
  status: Int32Array
  knownSlots: Set<number>
  ready: boolean
  retiring: boolean
  /** The open jobs that it was singled out for. */
  given: number
  pulse: number
  silentMs: number
}

/** Keeps the workers running, hands them jobs, and replaces any that dies or stalls. */
export class WorkerPool {
  restarts = 0
  private readonly members = new Set<Member>()
  private readonly jobs = new Map<number, OpenJob>()
  private readonly stopping = new Set<Promise<unknown>>()
  /** Failed jobs that a worker may still be writing for. They keep the memory that they name alive. */
  private readonly abandoned = new Set<OpenJob>()
  private lastHeard?: Member
  private runLength = 1
  private watchdog?: NodeJS.Timeout
  private workers = 0
  private holds = 0
  private nextJobId = 1
  /** Deaths outside any job since the last report. No sample can be blamed for those. */
  private idleDeaths = 0

  constructor(
    private readonly setup: WorkerSetup,
    private readonly timeoutMs: number,
    readonly threads = workerThreads(),
    private readonly onReport: (report: Report, worker: number) => void,
  ) {}

  get starting(): number {
    return [...this.members].filter(({ ready }) => !ready).length
  }

  /** Whether each worker has several samples still to begin. */
  get hasBacklog(): boolean {
    return this.unclaimed() > 2 * this.workers
  }

  /** Workers that are no longer wanted finish their sample first, so no job is disturbed. */
  resize(workers: number): void {
    this.workers = workers
    if (this.watchdog) this.start()
  }

  start(): void {
    const wanted = new Set(this.workers === 0 ? [0] : Array.from({ length: this.workers }, (_, at) => at + 1))
    for (const member of this.members) {
      if (member.retiring || wanted.delete(member.number)) continue
      member.retiring = true
      member.handle.send({ type: 'retire' })
    }
    for (const number of wanted) this.spawn(number)
    void this.threads.endFree()
    const tickMs = Math.ceil(Math.min(1000, this.timeoutMs / 4))
    this.watchdog ??= setInterval(() => this.findStalls(tickMs), tickMs)
    this.hold(0)
  }

  /** Counts those who wait for a batch. The watchdog keeps the process alive for them, and the threads never do. */
  hold(change: number): void {
    this.holds += change
    if (this.holds > 0) this.watchdog?.ref()
    else this.watchdog?.unref()
  }

  run(slot: Slot, work: Job['work'], urgent: boolean): Run {
    if (!this.watchdog) this.start()
    const tickets = issueTickets(slot, ticketCount(work))
    const job: Job = { id: this.nextJobId, slotId: slot.id, tickets, work, urgent }
    const fresh = slot.rows.map((region) => (region && 'address' in region ? region : null))
    if (work.kind === 'samples' && fresh.some(Boolean)) job.rows = fresh
    this.nextJobId = (this.nextJobId % 2 ** 30) + 1
    let open!: OpenJob
    const outcome = new Promise<Outcome>((resolve) => {
      const settle = (result: Outcome): void => {
        this.jobs.delete(job.id)
        this.widen(open)
        resolve(result)
      }
      open = { job, slot, reports: [], owed: tickets.count, cancelled: false, settle }
    })
    if (work.kind !== 'mix') open.only = work.kind === 'samples' ? this.leastLoaded(job) : this.soonestFree()
    for (const member of open.only ?? []) member.given++
    this.jobs.set(job.id, open)
    for (const member of this.members) this.offer(member, open)
    return { outcome, cancel: () => this.cancel(open) }
  }

  forget(slot: Slot): void {
    for (const { knownSlots, handle } of this.members) {
      if (knownSlots.delete(slot.id)) handle.send({ type: 'forget', slotId: slot.id })
    }
  }

  /** Ends every worker and every job. The next job starts new workers. */
  async stop(outcome: Outcome = { kind: 'cancelled' }): Promise<void> {
    clearInterval(this.watchdog)
    this.watchdog = undefined
    const jobs = [...this.jobs.values()]
    this.jobs.clear()
    for (const { slot, job } of jobs) claim(slot, job.tickets, Infinity)
    for (const member of this.members) this.remove(member)
    await Promise.all(this.stopping)
    this.releaseAbandoned()
    for (const open of jobs) open.settle(outcome)
  }

  /** The tickets that `member`, or anyone, could claim. */
  private unclaimed(member?: Member): number {
    let count = 0
    for (const { slot, job, only } of this.jobs.values())
      if (!only || !member || only.includes(member)) count += job.tickets.count - claim(slot, job.tickets, 0)
    return count
  }

  /** An idle worker, or else the one that has just shown that it is not stuck. */
  private soonestFree(): Member[] | undefined {
    const able = this.able()
    const idle = able.filter(({ status }) => Atomics.load(status, Status.job) === 0)
    const chosen = (idle.length > 0 ? idle : able).find((member) => member === this.lastHeard) ?? idle.at(0)
    return chosen && [chosen]
  }

  /** Rows that are gathered in bulk take about as long as a message does, so a job of few runs wakes few workers. */
  private leastLoaded({ tickets }: Job): Member[] | undefined {
    const runs = Math.ceil(tickets.count / this.runLength)
    if (this.runLength === 1 || runs >= this.members.size) return undefined
    const able = this.able().sort((a, b) => a.given - b.given)
    return able.length > 0 ? able.slice(0, runs) : undefined
  }

  private widen(open: OpenJob): void {
    for (const member of open.only ?? []) member.given--
    open.only = undefined
  }

  private able(): Member[] {
    return [...this.members].filter(({ ready, retiring }) => ready && !retiring)
  }

  private releaseAbandoned(): void {
    if (this.stopping.size > 0) return
    const inHand = [...this.members].map(({ status }) => Atomics.load(status, Status.job))
    for (const open of this.abandoned) if (!inHand.includes(open.job.id)) this.abandoned.delete(open)
  }

  private cancel(open: OpenJob): void {
    if (!this.jobs.has(open.job.id)) return
    const { tickets } = open.job
    open.cancelled = true
    this.credit(open, finish(open.slot, tickets, tickets.count - claim(open.slot, tickets, Infinity)))
  }

  private credit(open: OpenJob, tickets: number): void {
    open.owed -= tickets
    if (open.owed === 0) open.settle(open.cancelled ? { kind: 'cancelled' } : { kind: 'done', reports: open.reports })
  }

  private offer(member: Member, { job, slot, only }: OpenJob): void {
    const { handle, knownSlots, retiring } = member
    if (retiring || (only && !only.includes(member))) return
    handle.send({ type: 'job', job, slot: knownSlots.has(slot.id) ? undefined : slot })
    knownSlots.add(slot.id)
  }

  private spawn(number: number): void {
    const status = sharedArray(Int32Array, Status.length)
    const events: WorkerEvents = {
      onMessage: (message) => this.receive(member, message),
      onExit: (error) => {
        if (error instanceof ThreadCrash) this.replace(member, error.reason)
        else if (this.members.has(member)) void this.stop({ kind: 'broken', error })
      },
    }
    const handle =
      number === 0 ? startInline(this.setup, status, events) : startThread(this.threads, this.setup, status, events)
    const member: Member = {
      number,
      handle,
      status,
      knownSlots: new Set(),
      ready: false,
      retiring: false,
      given: 0,
      pulse: 0,
      silentMs: 0,
    }
    this.members.add(member)
    for (const open of this.jobs.values()) this.offer(member, open)
  }

  private receive(member: Member, message: FromWorker): void {
    if (!this.members.has(member)) return
    member.silentMs = 0
    if (message.type === 'ready') [member.ready, this.runLength] = [true, message.runLength]
    else if (message.type === 'retired') this.remove(member)
    else if (message.type === 'broken') void this.stop({ kind: 'broken', error: reviveError(message.error) })
    else {
      this.idleDeaths = 0
      this.lastHeard = member
      this.onReport(message, member.number)
      const open = this.jobs.get(message.jobId)
      open?.reports.push(message)
      if (open) this.credit(open, message.tickets)
    }
  }

  private remove(member: Member): void {
    this.members.delete(member)
    for (const open of this.jobs.values()) {
      if (!open.only?.includes(member)) continue
      this.widen(open)
      for (const other of this.members) this.offer(other, open)
    }
    const patience = new AbortController()
    const stopped = Promise.race([
      member.handle.stop(),
      delay(STOP_WAIT_MS, null, { signal: patience.signal }),
    ]).finally(() => {
      patience.abort()
      this.stopping.delete(stopped)
    })
    this.stopping.add(stopped)
  }

  /** Counts ticks, not the clock, so that a suspended process does not wake to find every worker late. */
  private findStalls(tickMs: number): void {
    this.releaseAbandoned()
    for (const member of [...this.members]) {
      // A worker can also block between jobs, in a module's timer. It is late if it leaves work lying.
      const waiting = this.unclaimed(member) > 0
      const pulse = Atomics.load(member.status, Status.pulse)
      const busy = waiting || !member.ready || Atomics.load(member.status, Status.job) !== 0
      member.silentMs = busy && pulse === member.pulse ? member.silentMs + tickMs : 0
      member.pulse = pulse
      const limit = member.ready ? this.timeoutMs : Math.max(this.timeoutMs, START_TIMEOUT_MS)
      if (member.silentMs > limit) this.replace(member, `stalled for more than ${limit} ms ("timeoutMs")`, true)
    }
  }

  private fail(open: OpenJob, outcome: Outcome): void {
    claim(open.slot, open.job.tickets, Infinity)
    this.abandoned.add(open)
    open.settle(outcome)
  }

  private replace(member: Member, reason: string, stalled = false): void {
    if (!this.members.has(member)) return
    this.remove(member)
    const [jobId, position, stage] = member.status
    // A stalled worker can wake and claim more before its thread ends. Such tickets would never be reported.
    const exposed = [...this.jobs.values()].filter(({ job }) => job.id !== jobId && member.knownSlots.has(job.slotId))
    if (stalled) for (const other of exposed) this.fail(other, { kind: 'fault', position: -1, stage: 'read', reason })
    if (jobId === 0 && ++this.idleDeaths > Math.max(1, this.workers)) {
      this.idleDeaths = 0
      const message = `Workers keep failing before they load a sample: the last one ${reason}.\nCheck what your modules do when they are imported.`
      void this.stop({ kind: 'broken', error: new BatchscopeError('WORKER_FAILED', message) })
      return
    }
    const open = this.jobs.get(jobId)
    if (open) this.fail(open, { kind: 'fault', position, stage: STAGES[stage], reason })
    this.restarts++
    this.start()
  }
}
