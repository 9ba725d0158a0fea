import { setImmediate } from 'node:timers/promises'
import { SPAN_NUMBERS, unpackSpan, type PackedSpans } from '../../loader/workers/spans.js'
import type { LentBatch } from '../../loader/types.js'

type Take = Pick<LentBatch, 'epoch' | 'number' | 'waitMs' | 'queueDepth'>

const TAKE_NUMBERS = 6

/** Keeps the newest rows of numbers. As objects, they would cost the collector more than a tiny batch can spare. */
class Ring {
  private readonly numbers: Float64Array
  private next = 0
  private full = false

  constructor(
    rows: number,
    private readonly width: number,
  ) {
    this.numbers = new Float64Array(rows * width)
  }

  push(value: number): void {
    this.numbers[this.next++] = value
    if (this.next < this.numbers.length) return
    this.next = 0
    this.full = true
  }

  /** The rows as they are now, oldest first. */
  rows(): Iterable<Float64Array> {
    const { numbers, next, width } = this
    const older = numbers.subarray(this.full ? next : numbers.length)
    const copy = new Float64Array(older.length + next)
    copy.set(older)
    copy.set(numbers.subarray(0, next), older.length)
    return {
      *[Symbol.iterator]() {
        for (let at = 0; at < copy.length; at += width) yield copy.subarray(at, at + width)
      },
    }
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
  private readonly spans: Ring
  private readonly takes: Ring

  constructor(limit = 100_000) {
    this.spans = new Ring(limit, 1 + SPAN_NUMBERS)
    this.takes = new Ring(Math.ceil(limit / 4), TAKE_NUMBERS)
  }

  readonly addSpans = (worker: number, packed: PackedSpans): void => {
    for (let at = 0; at < packed.length; at++) {
      if (at % SPAN_NUMBERS === 0) this.spans.push(worker)
      this.spans.push(packed[at])
    }
  }

  /** A batch that the consumer got at `atMs`, and has now finished with. */
  addTake({ epoch, number, waitMs, queueDepth }: Take, atMs: number): void {
    for (const value of [epoch, number, waitMs, queueDepth, atMs, wallClockMs() - atMs]) this.takes.push(value)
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
    const [spans, takes] = [this.spans.rows(), this.takes.rows()]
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
    const named = new Set<number>()
    for (const [worker, ...packed] of spans) {
      if (!named.has(worker)) {
        named.add(worker)
        const name = worker === 0 ? 'Calling thread' : `Worker ${worker}`
        yield { ph: 'M', pid: LOADER, tid: trackOf(worker), name: 'thread_name', args: { name } }
      }
      const { stage, startMs, durationMs, index } = unpackSpan(packed)
      yield slice(LOADER, trackOf(worker), stage, startMs, startMs + durationMs, { index })
    }
    for (const [epoch, number, waitMs, queueDepth, atMs, stepMs] of takes) {
      yield slice(CONSUMER, 1000, 'wait', atMs - waitMs, atMs, { epoch, batch: number })
      yield slice(CONSUMER, 1000, 'step', atMs, atMs + stepMs, { epoch, batch: number })
      yield { ph: 'C', pid: LOADER, tid: 0, name: 'Queue', ts: micros(atMs - waitMs), args: { batches: queueDepth } }
    }
  }
}
