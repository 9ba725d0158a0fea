import { describe, expect, it } from 'vitest'
import { Histogram } from './histogram.js'
import { Pacer } from './pacer.js'
import { Stretch, type Snapshot } from './stretch.js'
import { Trace, wallClockMs } from './trace.js'

describe('Pacer', () => {
  const lateClock = (lateMs: (sleep: number) => number) => {
    const clock = {
      at: 0,
      sleeps: 0,
      now: () => clock.at,
      sleep: (ms: number) => Promise.resolve((clock.at += Math.max(0, ms) + lateMs(clock.sleeps++))),
    }
    return clock
  }

  it.each([0.3, 2.5, 50])('keeps a mean step of %f ms although every timer is late', async (stepMs) => {
    const clock = lateClock(() => 1.3)
    const pacer = new Pacer(stepMs, clock)
    for (let step = 1; step <= 1000; step++) {
      await pacer.step()
      expect(clock.at).toBeGreaterThanOrEqual(step * stepMs - 1e-6)
    }
    expect(clock.at).toBeLessThan(1000 * stepMs + 2.5)
  })

  it('does not race to make up for a stall', async () => {
    const clock = lateClock((sleep) => (sleep === 0 ? 1000 : 0))
    const pacer = new Pacer(50, clock)
    for (let step = 0; step < 3; step++) await pacer.step()
    expect(clock.at).toBe(1050 + 30 + 50)
  })

  it('lets the event loop turn when flat out', async () => {
    const clock = lateClock(() => 0)
    const pacer = new Pacer(0, clock)
    for (; clock.at < 100; clock.at++) await pacer.step()
    expect(clock.sleeps).toBe(11)
  })
})

it('gives percentiles to within 1%', () => {
  const histogram = new Histogram()
  expect(histogram.percentile(0.5)).toBe(0)
  for (let ms = 1; ms <= 1000; ms++) histogram.add(ms)
  expect(histogram.percentile(0.5) / 500).toBeCloseTo(1, 1.7)
  expect(histogram.percentile(0.95) / 950).toBeCloseTo(1, 1.7)
})

it('turns two snapshots into rates', () => {
  const after = (seconds: number): Snapshot => ({
    atMs: 1000 * seconds,
    cpuMs: 1500 * seconds,
    starvedMs: 0,
    memoryBytes: seconds,
    io: { returned: 5000 * seconds, fetched: 1000 * seconds },
    loader: {
      ...{ elapsedMs: 0, samples: 0, batches: 0, consumerWaitMs: 0, queueDepth: 0, inFlight: 0, slotBytes: 0 },
      processed: 100 * seconds,
      stageMs: { read: 100 * seconds, decode: 700 * seconds, transform: 200 * seconds, collate: 0 },
      bytesRead: 4000 * seconds,
      cache: { hits: 10 * seconds, misses: 90 * seconds, bytes: 0, budget: 0, samples: 0 },
      workerRestarts: 0,
      startingWorkers: 0,
    },
  })
  const stretch = new Stretch(after(1))
  stretch.add({ size: 100, waitMs: 0, queueDepth: 3 })
  stretch.add({ size: 60, waitMs: 500, queueDepth: 0 })
  expect(stretch.summarise(after(3))).toMatchObject({
    ...{ samplesPerSecond: 80, waitShare: 0.25, queueDepth: 1.5, cpuCores: 1.5, memoryBytes: 3 },
    stageMs: { read: 1, decode: 7, transform: 2, collate: 0 },
    ...{ cacheHitShare: 0.1, bytesPerSample: 40, osCacheShare: 0.75 },
  })
})

it('keeps the end of a long trace, with no overlap on a track', async () => {
  const trace = new Trace(1000)
  const startMs = wallClockMs()
  for (let index = 0; index < 10_500; index++) {
    trace.addSpans(1, [1, index, startMs + index, 1.004])
  }
  const { traceEvents } = JSON.parse(Buffer.concat(await trace.encode()).toString())
  const slices = traceEvents.filter(({ ph }: { ph: string }) => ph === 'X')
  expect([slices.length, slices.at(-1).args.index]).toEqual([1000, 10_499])
  for (let at = 1; at < slices.length; at++) expect(slices[at].ts).toBe(slices[at - 1].ts + slices[at - 1].dur)
})
