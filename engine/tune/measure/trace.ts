import { setImmediate } from 'node:timers/promises'
import { spanCount, unpackSpans, type PackedSpans } from '../../loader/workers/spans.js'
import type { LentBatch } from '../../loader/types.js'

interface Take extends Pick<LentBatch, 'epoch' | 'number' | 'waitMs' | 'queueDepth'> {
  atMs: number
  stepMs: number
}

/** Keeps the newest items, weighing at least `limit` and about twice that at most. */
class Recent<Item> {
  private older: Item[] = []
  private newer: Item[] = []
  private weight = 0

  constructor(private readonly limit: number) {}

  push(item: Item, weight = 1): void {
    this.newer.push(item)
    if ((this.weight += weight) >= this.limit) [this.older, this.newer, this.weight] = [this.newer, [], 0]
  }

  list(): Item[] {
    return this.older.concat(this.newer)
  }
}

const LOADER = 1
const CONSUMER = 2

const { timeOrigin } = performance

/** The clock of `Span.startMs`. */
export const wallClockMs = (): number => timeOrigin + performance.now()

/** Records the end of a run in Chrome's trace event format, which Perfetto opens. */
export class Trace {
  private readonly startMs = wallClockMs()
  private readonly spans: Recent<{ worker: number; packed: PackedSpans }>
  private readonly takes: Recent<Take>

  constructor(limit = 100_000) {
    this.spans = new Recent(limit)
    this.takes = new Recent(limit / 4)
  }

  readonly addSpans = (worker: number, packed: PackedSpans): void => {
    this.spans.push({ worker, packed }, spanCount(packed))
  }

  /** A batch that the consumer got at `atMs`, and has now finished with. */
  addTake({ epoch, number, waitMs, queueDepth }: Omit<Take, 'atMs' | 'stepMs'>, atMs: number): void {
    this.takes.push({ epoch, number, waitMs, queueDepth, atMs, stepMs: wallClockMs() - atMs })
  }

  /** The file, made in pieces so that a long run never holds up the event loop. */
  async encode(): Promise<Uint8Array[]> {
    const chunks: Uint8Array[] = []
    let text = '{"displayTimeUnit":"ms","traceEvents":['
    let separator = ''
    for (const event of this.events()) {
      text += `${separator}\n${JSON.stringify(event)}`
      separator = ','
      if (text.length < 65_536) continue
      chunks.push(Buffer.from(text))
      text = ''
      await setImmediate()
    }
    return [...chunks, Buffer.from(`${text}\n]}\n`)]
  }

  private *events(): Generator<object> {
    const [spans, takes] = [this.spans.list(), this.takes.list()]
    const micros = (ms: number): number => Math.max(0, Math.round(1000 * (ms - this.startMs)))
    const ends = new Map<string, number>()
    // Perfetto drops slices that overlap on one track, which rounding alone can cause.
    const slice = (pid: number, tid: number, name: string, fromMs: number, toMs: number, args: object): object => {
      const ts = Math.max(micros(fromMs), ends.get(`${pid}/${tid}`) ?? 0)
      const dur = Math.max(0, micros(toMs) - ts)
      ends.set(`${pid}/${tid}`, ts + dur)
      return { ph: 'X', pid, tid, name, ts, dur, args }
    }
    yield { ph: 'M', pid: LOADER, tid: 0, name: 'process_name', args: { name: 'Loader' } }
    yield { ph: 'M', pid: CONSUMER, tid: 0, name: 'process_name', args: { name: 'Training' } }
    yield { ph: 'M', pid: CONSUMER, tid: 1000, name: 'thread_name', args: { name: 'Consumer' } }
    // Perfetto takes thread 0 for the system's idle thread.
    const trackOf = (worker: number): number => worker || 999
    for (const worker of new Set(spans.map((span) => span.worker))) {
      const name = worker === 0 ? 'Calling thread' : `Worker ${worker}`
      yield { ph: 'M', pid: LOADER, tid: trackOf(worker), name: 'thread_name', args: { name } }
    }
    for (const { worker, packed } of spans) {
      for (const { stage, startMs, durationMs, index } of unpackSpans(packed)) {
        yield slice(LOADER, trackOf(worker), stage, startMs, startMs + durationMs, { index })
      }
    }
    for (const { epoch, number, atMs, waitMs, stepMs, queueDepth } of takes) {
      yield slice(CONSUMER, 1000, 'wait', atMs - waitMs, atMs, { epoch, batch: number })
      yield slice(CONSUMER, 1000, 'step', atMs, atMs + stepMs, { epoch, batch: number })
      yield { ph: 'C', pid: LOADER, tid: 0, name: 'Queue', ts: micros(atMs - waitMs), args: { batches: queueDepth } }
    }
  }
}
