import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { parseSettings } from '../../config/parse.js'
import type { BatchLoader, LentBatch } from '../../loader/types.js'
import { Monitor } from './monitor.js'

const STEP_MS = 1000
const BATCHES = 4

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }))
afterEach(() => void vi.useRealTimers())

/** A consumer of batches of 30, at the moment that the first has arrived. */
function training() {
  const metrics = {
    ...{ processed: 1, bytesRead: 0, queueDepth: 0, cache: { hits: 0, misses: 0 } },
    stageMs: { read: 1, decode: 0, transform: 0, collate: 0 },
  }
  const loader = { epoch: 0, length: BATCHES, keptSamples: 120, settings: parseSettings({ batchSize: 30 }) }
  const monitor = new Monitor({ ...loader, metrics: () => metrics, estimateMemory: () => 0 } as unknown as BatchLoader)
  let taken = 0
  const arrive = (waitMs: number): void => {
    vi.advanceTimersByTime(waitMs)
    const place = { epoch: Math.floor(taken / BATCHES), number: taken++ % BATCHES }
    monitor.arrived({ ...place, size: 30, waitMs, queueDepth: 4 } as LentBatch)
  }
  const step = (): void => {
    vi.advanceTimersByTime(STEP_MS)
    monitor.asked()
  }
  const take = (count: number): void => {
    for (let done = 0; done < count; done++) {
      step()
      arrive(0)
    }
  }
  return { monitor, arrive, step, take, assess: () => monitor.assess(STEP_MS, 2 ** 30) }
}

it('counts as many steps as batches in each phase', () => {
  const { arrive, take, assess } = training()
  arrive(500)
  for (let taken = 2; taken < 3 * BATCHES; taken++) {
    take(1)
    const { warmUpSeconds, firstEpoch, steady } = assess()!.phases
    const rates = [firstEpoch?.samplesPerSecond, steady?.samplesPerSecond]
    expect([warmUpSeconds, ...rates]).toEqual([0.5, 30, taken > BATCHES ? 30 : undefined])
  }
})

it('counts a wait while it lasts', () => {
  const { arrive, step, take, assess } = training()
  arrive(0)
  take(BATCHES - 1 + 9)
  step()
  vi.advanceTimersByTime(30_000)
  expect(assess()!.verdict.headline).toBe('No batch has come for 30 s. Training waits 75% of the time.')
  expect(assess()!.summary).toMatchObject({ waitShare: 0.75, waitP95Ms: 30_000 })
})

it('never says that a stalled loader keeps up, however long it ran well', () => {
  const { arrive, step, take, assess } = training()
  arrive(0)
  take(1000)
  expect(assess()!.verdict.bottleneck).toBe('consumer')
  step()
  vi.advanceTimersByTime(5000)
  expect(assess()!.verdict.bottleneck).toBe('read')
})

it('reports a first batch that never comes, and a stall just after a change', () => {
  const { monitor, arrive, step, take, assess } = training()
  expect(assess()).toBeUndefined()
  vi.advanceTimersByTime(10_000)
  expect(assess()!.summary.waitShare).toBe(1)
  arrive(0)
  take(BATCHES)
  step()
  monitor.restart()
  vi.advanceTimersByTime(10_000)
  expect(assess()!.summary).toMatchObject({ waitShare: 1, samplesPerSecond: 0 })
})
