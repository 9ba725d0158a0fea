import { MessageChannel, type MessagePort } from 'node:worker_threads'
import type { Settings } from '../../config/schema.js'
import { reviveError, type BatchscopeError } from '../../errors/errors.js'
import { ThreadPool } from '../../runtime/task.js'
import { cacheLimit } from '../../storage/limits.js'
import { DEFAULT_REQUESTS, noTraffic } from '../../storage/remote/traffic.js'
import type { SampleCache } from '../memory/sample-cache.js'
import { samplesOf } from '../plan/schedule.js'
import type { EpochPlan } from '../types.js'
import type { FetcherSetup, FetchNews, FetchOrder } from './fetcher.js'

const BYTES_A_REQUEST = 2 ** 20
/** All the ranks of a machine read ahead into one cache. */
const CACHE_SHARE = 1 / 16
const MOST_SAMPLES_AHEAD = 2 ** 16
/** Longer stretches merge more neighbours, and take fewer messages. */
const STRETCH_SAMPLES = 256

/** Some batches, which are fetched together. */
interface Stretch {
  from: number
  to: number
  /** What had to be downloaded. Undefined until the fetcher has looked. */
  bytes?: number
  outcome: Promise<BatchscopeError | undefined>
  settle(fault?: BatchscopeError): void
  /** One that failed before a batch waited for it is asked for again. */
  hasFailed?: boolean
}

/** Keeps a fetcher ahead of the batches along the epoch's order, and tells when each batch's data has come. */
export class ReadAhead {
  traffic = noTraffic()
  private requests = DEFAULT_REQUESTS
  private thread?: { pool: ThreadPool<FetcherSetup>; port: MessagePort }
  private readonly open = new Map<number, Stretch>()
  private plan?: EpochPlan
  /** From the one that holds the latest batch. */
  private stretches: Stretch[] = []
  private batch = 0
  private pass = 0
  private nextId = 0
  /** The batches asked for so far. The reach grows with them, so that a look at a few downloads little. */
  private asked = 0

  constructor(
    private readonly setup: FetcherSetup,
    private readonly cache?: SampleCache,
  ) {}

  configure({ requests = DEFAULT_REQUESTS }: Settings): void {
    this.requests = requests
  }

  /** Resolves when the batch's data is in the disk cache. Other faults than the network's are left for the workers to meet. */
  async upTo(plan: EpochPlan, batch: number): Promise<void> {
    if (plan !== this.plan || batch < (this.stretches.at(0)?.from ?? Infinity))
      [this.stretches, this.pass] = [[], this.pass + 1]
    ;[this.plan, this.batch] = [plan, batch]
    this.asked++
    while (this.stretches.length > 0 && this.stretches[0].to <= batch) this.stretches.shift()
    if (this.stretches.at(0)?.hasFailed) [this.stretches, this.pass] = [[], this.pass + 1]
    if (this.stretches.length === 0) this.extend(batch)
    const [due] = this.stretches
    this.reachFurther()
    const fault = await due.outcome
    if (fault) throw fault
  }

  /** For samples outside the order. */
  async fetch(indices: Uint32Array): Promise<void> {
    const fault = await this.order(indices, 0, 0).outcome
    if (fault) throw fault
  }

  /** The next batch starts another thread. */
  async stop(): Promise<void> {
    const { thread } = this
    this.thread = this.plan = undefined
    this.stretches = []
    for (const stretch of this.open.values()) stretch.settle()
    this.open.clear()
    thread?.port.close()
    await thread?.pool.close()
  }

  private reachFurther(): void {
    const { plan, stretches } = this
    const last = stretches.at(-1)
    if (!plan || last?.bytes === undefined || last.to >= plan.batches) return
    const bytes = stretches.slice(1).reduce((sum, stretch) => sum + (stretch.bytes ?? 0), 0)
    const isWithinBytes = bytes < Math.min(this.requests * BYTES_A_REQUEST, cacheLimit() * CACHE_SHARE)
    if (isWithinBytes && last.to - this.batch <= Math.min(this.asked, MOST_SAMPLES_AHEAD / plan.batchSize))
      this.extend(last.to)
  }

  private extend(from: number): void {
    const plan = this.plan!
    const last = this.stretches.at(-1)
    // Where samples are large, one batch is plenty.
    const bytesEach = last?.bytes ? last.bytes / (last.to - last.from) : 0
    const fitting = Math.min(8 * BYTES_A_REQUEST, (cacheLimit() * CACHE_SHARE) / 4) / bytesEach || 1
    const count = Math.min(STRETCH_SAMPLES / plan.batchSize, this.asked / 8, fitting)
    const to = Math.min(plan.batches, from + Math.max(1, Math.floor(count)))
    const indices = Array.from({ length: to - from }, (_, at) => [...samplesOf(plan, from + at).indices]).flat()
    this.stretches.push(this.order(Uint32Array.from(indices), from, to))
  }

  private order(all: Uint32Array, from: number, to: number): Stretch {
    let settle!: Stretch['settle']
    const stretch: Stretch = { from, to, outcome: new Promise((resolve) => (settle = resolve)), settle }
    const indices = all.filter((index) => !this.cache?.has(index))
    const order: FetchOrder = { id: this.nextId++, indices, requests: this.requests, pass: this.pass }
    this.open.set(order.id, stretch)
    ;(this.thread ??= this.start()).port.postMessage(order)
    return stretch
  }

  private start(): NonNullable<ReadAhead['thread']> {
    const { port1: port, port2: inbox } = new MessageChannel()
    const pool = new ThreadPool(1, { setup: this.setup, background: true })
    const thread = { pool, port }
    const before = { ...this.traffic }
    const onProgress = (news: FetchNews): void => {
      const stretch = this.open.get(news.id)
      if (!stretch) return
      if ('startedBytes' in news) {
        stretch.bytes = news.startedBytes
        return this.reachFurther()
      }
      for (const key of Object.keys(before) as (keyof typeof before)[])
        this.traffic[key] = before[key] + news.traffic[key]
      if (!('isDone' in news)) return
      this.open.delete(news.id)
      stretch.hasFailed = news.error?.code === 'MACHINE_FAULT'
      stretch.settle(stretch.hasFailed ? reviveError(news.error!) : undefined)
    }
    // With no fetcher, the workers fetch for themselves.
    pool
      .run(new URL('./fetcher.js', import.meta.url), inbox, { onProgress }, [inbox])
      .catch(() => (this.thread === thread ? this.stop() : undefined))
    return thread
  }
}
