import { expect, it } from 'vitest'
import type { Summary } from './types.js'
import { judge, type Situation } from './verdict.js'

const GiB = 2 ** 30
const settings = { workers: 2, prefetch: 4, batchSize: 64, cache: 'none' } as const

function verdict(summary: Partial<Summary> = {}, situation: Partial<Situation> = {}) {
  const { bottleneck, headline, evidence, nextStep, notes } = judge(
    {
      ...{ seconds: 2, samples: 2000, batches: 32, samplesPerSecond: 1000, queueDepth: 0, cpuCores: 1.95 },
      ...{ waitShare: 0.38, waitMedianMs: 20, waitP95Ms: 30, memoryBytes: GiB, starvedCores: 0 },
      ...{ cacheHitShare: 0, bytesPerSample: 50_000, osCacheShare: 0 },
      stageMs: { read: 0.08, decode: 1.42, transform: 0.5, collate: 0 },
      ...summary,
    },
    {
      ...{ settings, stepMs: 40, cores: 2, keptSamples: 2000, firstEpoch: false },
      ...{ memoryBudget: 4 * GiB, machineBytes: 8 * GiB, loaderBytes: GiB / 4 },
      fullCacheBytes: { encoded: 0.1 * GiB, decoded: 1.1 * GiB, shared: 1.2 * GiB },
      ...situation,
    },
  )
  return { bottleneck, text: `${headline} ${evidence} ${nextStep}`, notes: notes.join('\n') }
}

it('gives the wait, the evidence and the next step', () => {
  expect(verdict()).toEqual({
    bottleneck: 'decode',
    text:
      'Training waits 38% of the time. Decoding takes 71% of worker time and both cores are busy, so more workers ' +
      'will not help. A decoded cache needs 1.1 GiB, and helps from the second epoch.',
    notes: '',
  })
})

it('is honest about what a cache can do', () => {
  const cached = { settings: { ...settings, cache: 'decoded' } } as const
  expect(verdict({}, { memoryBudget: 0.8 * GiB }).text).toMatch(/only 50% of that fits/)
  expect(verdict({}, { ...cached, firstEpoch: true }).text).toMatch(/still filling/)
  expect(verdict({ cacheHitShare: 0.4 }, cached).text).toMatch(/serves 40% of the samples/)
  const shared = { settings: { ...settings, cache: 'shared' } } as const
  expect(verdict({ cacheHitShare: 0.4 }, shared).text).toMatch(
    /serves 40% of the samples\. All would take 1.2 GiB of disk/,
  )
})

it('asks for more workers when they wait, and for more prefetch when they idle', () => {
  const slowReads = { stageMs: { read: 10, decode: 0, transform: 0, collate: 0 }, cpuCores: 0.02 }
  const waiting = verdict({ ...slowReads, samplesPerSecond: 200 })
  expect(waiting).toMatchObject({ bottleneck: 'read', text: expect.stringMatching(/Try 18 workers\. An encoded/) })
  expect(verdict({ ...slowReads, samplesPerSecond: 400, starvedCores: 2 }).text).toMatch(/Try 18 workers/)
  expect(verdict({ ...slowReads, samplesPerSecond: 80 }).text).toMatch(/idle 60% of the time\. Raise prefetch to 8/)
})

it('does not ask for workers when other programs hold the cores', () => {
  expect(verdict({ cpuCores: 0.5, starvedCores: 1.5 }).text).toMatch(/gets only 0.5 of 2 cores\. Free some cores/)
})

it('names the device where that is the limit, and asks for no workers', () => {
  const device = { adapter: { name: 'Card', software: false }, uploadMs: 10, computeMs: 40, readbackMs: 10 }
  const waiting = { stageMs: { read: 0, decode: 0.1, transform: 0, collate: 4 }, cpuCores: 0.02 }
  expect(verdict({ ...waiting, device }).text).toMatch(
    /WebGPU on Card is the limit, at 60 ms a batch\. Collate on the CPU/,
  )
  const unused = { ...device, uploadMs: 0, computeMs: 0, readbackMs: 0 }
  expect(verdict({ device: unused })).toMatchObject({ bottleneck: 'decode', notes: expect.stringMatching(/^No field/) })
})

it('blames the consumer only when there is a step and little waiting', () => {
  expect(verdict({ waitShare: 0.01, queueDepth: 4 }).bottleneck).toBe('consumer')
  expect(verdict({ waitShare: 0.01, queueDepth: 4 }, { stepMs: 0 }).bottleneck).toBe('decode')
})

it("names the operating system's cache, and a dataset too big for it", () => {
  expect(verdict({ osCacheShare: 1 }).notes).toMatch(/^100% of the reads came from the operating system's cache/)
  expect(verdict({}, { keptSamples: 1_280_000 }).notes).toMatch(/about 59.6 GiB, is too big to stay/)
})
