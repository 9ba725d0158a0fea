import { describe, expect, it } from 'vitest'
import { sweepPyTorch } from '../pytorch/sweep.js'
import { MiB, photos, Simulation, type Workload } from '../testing/simulation.js'
import { choose } from './choice.js'
import { caveats, explain } from './explain.js'
import { Ledger } from './ledger.js'
import { replayWaitShare } from './replay.js'
import { sweep } from './search.js'
import type { Candidate, Goal } from './types.js'

const seeds = Array.from({ length: 20 }, (_, at) => 7919 * (at + 1))

/** The same search under twenty different runs of noise. */
function searches(workload: Workload, goal: Partial<Goal> = {}) {
  return Promise.all(
    seeds.map(async (seed) => {
      const machine = new Simulation(workload, goal, seed)
      return { machine, ...(await machine.tune()) }
    }),
  )
}

describe('at a training pace', () => {
  it('makes a waiting transform keep up with the fewest workers', async () => {
    for (const { choice } of await searches({ sleep: 10 }, { stepMs: 50, cores: 2 })) {
      expect(choice).toMatchObject({ workers: 4, prefetch: 2, cache: 'none', keepsUp: true })
      expect(choice.repeats).toHaveLength(3)
    }
  })

  it('gives a slow consumer the minimum, and stops early', async () => {
    for (const { choice, machine } of await searches(photos, { stepMs: 500 })) {
      expect(choice).toMatchObject({ workers: 1, prefetch: 1, cache: 'none', device: 'cpu' })
      expect(machine.measured.length).toBeLessThanOrEqual(6)
    }
  })

  it('does so though the estimate of memory grows from trial to trial', async () => {
    const machine = new Simulation(photos, { stepMs: 500 }, seeds[0])
    const estimate = machine.memoryBytes.bind(machine)
    machine.memoryBytes = (candidate) => estimate(candidate) + 50 * MiB * machine.measured.length
    expect((await machine.tune()).choice).toMatchObject({ workers: 1, prefetch: 1 })
  })

  it('turns to a cache only when workers alone cannot keep up', async () => {
    for (const { choice } of await searches(photos, { stepMs: 12 })) expect(choice.cache).toBe('none')
    for (const { choice, ledger } of await searches(photos, { stepMs: 5 })) {
      expect(choice).toMatchObject({ cache: 'decoded', workers: 2, keepsUp: true })
      expect(caveats(ledger, choice).join()).toMatch(/helps from the second epoch/)
    }
  })

  it('gives ranks one shared cache where a copy for each would not fit, and keeps one that the config has', async () => {
    for (const { choice, ledger } of await searches(photos, { stepMs: 5, ranks: 8, memoryBudget: 400 * MiB })) {
      expect(choice).toMatchObject({ cache: 'shared', cacheShare: 1, keepsUp: true })
      expect(choice.memoryBytes).toBe(Math.round(ledger.runner.memoryBytes(choice) + 125 * MiB))
      expect(caveats(ledger, choice).join()).toMatch(/of disk, once for all ranks/)
    }
    for (const { choice } of await searches(photos, { keepsShared: true })) expect(choice.cache).toBe('shared')
  })

  it('absorbs uneven batches with prefetch', async () => {
    for (const { choice } of await searches({ transform: 2, uneven: 30 }, { stepMs: 40 })) {
      expect(choice).toMatchObject({ workers: 1, prefetch: 4, keepsUp: true })
    }
  })

  it('says so when nothing keeps up, and gives the best', async () => {
    for (const { choice, ledger } of await searches({ transform: 5 }, { stepMs: 10 })) {
      expect(choice).toMatchObject({ workers: 4, keepsUp: false })
      expect(explain(ledger, choice, 'batchscope')).toMatch(/^Nothing keeps up\. .* Transforming takes 100%/)
    }
  })
})

describe('flat out', () => {
  it.each([2, 8])('gives computing work about one worker for each of %i cores', async (cores) => {
    for (const { trials, choice } of await searches({ transform: 5 }, { cores })) {
      expect(choice.workers).toBeGreaterThanOrEqual(cores)
      expect(Math.max(...trials.map((trial) => trial.workers))).toBeLessThanOrEqual(cores + 1)
    }
  })

  it.each([
    ['photos', photos],
    ['tiny samples', { transform: 0.002 }],
    ['a slow source that needs a deep queue', { sleep: 10, handover: 1.5 }],
    ['slow storage', { read: 8, decode: 1 }],
    ['slow storage that a cache can hide', { ...photos, read: 20 }],
  ])("comes within a twentieth of a grid's best in a fifth of its trials, on %s", async (_, workload) => {
    const grid = [1, 2, 3, 4, 6, 8, 12, 16, 32].flatMap((workers) =>
      [1, 2, 4, 8].flatMap((prefetch) =>
        (['none', 'encoded', 'decoded'] as const).map((cache): Candidate => ({
          batchSize: 16,
          workers,
          prefetch,
          cache,
          device: 'cpu',
        })),
      ),
    )
    for (const { machine, choice } of await searches(workload)) {
      const best = Math.max(...grid.map((candidate) => machine.truth(candidate).rate))
      expect(machine.truth(choice).rate / best).toBeGreaterThanOrEqual(0.949)
      expect(machine.measured.length).toBeLessThanOrEqual(grid.length / 5)
    }
  })

  it.each([
    ['photos', { ...photos, handover: 0.07 }, 2],
    ['tiny samples', { transform: 0.002, handover: 1.2 }, 8],
  ])('is not misled by cores whose speed drifts, on %s', async (_, workload, prefetch) => {
    for (const { machine, choice } of await searches({ ...workload, crowding: 0.04, drift: 0.4 }, { cores: 2 })) {
      expect(choice).toMatchObject({ workers: 2, prefetch })
      expect(machine.measured.length).toBeLessThanOrEqual(21)
    }
  })

  it('calls a tie a tie, takes the cheapest, and interleaves the repeats', async () => {
    const machine = new Simulation({ transform: 5 }, {}, 1, 0)
    const { ledger, choice, trials } = await machine.tune()
    const tied = trials.filter((trial) => trial.tiedWithBest)
    expect(tied.length).toBeGreaterThan(1)
    expect(choice.memoryBytes).toBe(Math.min(...tied.map((trial) => trial.memoryBytes)))
    expect(explain(ledger, choice, 'batchscope')).toMatch(/It ties with \d others?, and is the cheapest/)
    const order = machine.measured.map((candidate) => JSON.stringify(candidate))
    expect(order.filter((candidate, at) => candidate === order[at - 1])).toEqual([])
  })
})

describe('limits', () => {
  it.each([110, 150, 400, 900])('never runs a trial past a budget of %i MiB', async (budget) => {
    for (const { machine, choice } of await searches(photos, { memoryBudget: budget * MiB })) {
      for (const candidate of machine.measured) {
        expect(machine.memoryBytes(candidate) + (candidate.cacheBytes ?? 0)).toBeLessThanOrEqual(budget * MiB)
      }
      expect(choice.cacheShare).toBeLessThan(budget / 1000)
    }
  })

  it('gives each rank only its share of the cores', async () => {
    for (const { choice, machine } of await searches({ transform: 5 }, { ranks: 4, cores: 2 })) {
      expect(choice.workers).toBeLessThanOrEqual(3)
      expect(choice.samplesPerSecond).toBeLessThan(0.27 * machine.truth({ ...choice, workers: 8 }).rate)
    }
  })

  it('tries other batch sizes only when they are listed', async () => {
    const sizes = async (batchSizes?: number[]) =>
      new Set((await new Simulation(photos).tune({ batchSizes })).trials.map((trial) => trial.batchSize))
    expect(await sizes()).toEqual(new Set([16]))
    expect(await sizes([8, 64])).toEqual(new Set([8, 64]))
  })

  it('answers with what it has when time runs out, and rejects when cancelled', async () => {
    const after = (count: number) => {
      const controller = new AbortController()
      return { signal: controller.signal, onTrial: () => void (--count === 0 && controller.abort()) }
    }
    const { signal: deadline, onTrial } = after(2)
    const { ledger, trials, choice } = await new Simulation(photos).tune({ deadline, onTrial })
    expect(trials).toHaveLength(2)
    expect(caveats(ledger, choice).join()).toMatch(/time budget ran out/)
    await expect(new Simulation(photos).tune(after(2))).rejects.toMatchObject({ code: 'ABORTED' })
  })

  it('sweeps every cell that fits', async () => {
    const machine = new Simulation(photos, { memoryBudget: 200 * MiB })
    const ledger = new Ledger(machine, machine.goal)
    await sweep(ledger, { batchSize: 16, workers: 1, prefetch: 1, cache: 'none', device: 'cpu' }, [1, 4], [1, 8])
    expect(ledger.trials().map(({ workers, prefetch }) => `${workers}×${prefetch}`)).toEqual(['1×1', '1×8', '4×1'])
  })
})

describe('collate devices', () => {
  it('offers a hardware adapter when it is faster, and only then', async () => {
    const device = async (speedUp: number) =>
      (await new Simulation({ ...photos, gpu: { software: false, speedUp } }).tune()).choice.device
    expect([await device(1.5), await device(0.7)]).toEqual(['webgpu', 'cpu'])
  })

  it('times a software adapter, and never chooses it', async () => {
    const { ledger, choice } = await new Simulation({ ...photos, gpu: { software: true, speedUp: 3 } }).tune()
    expect(choice).toMatchObject({ device: 'cpu', tiedWithBest: true })
    expect(caveats(ledger, choice).join()).toMatch(/Simulated: upload 1 ms, compute 2 ms and readback 3 ms.* software/)
  })

  it('goes on without an adapter, and says why', async () => {
    const { ledger, choice } = await new Simulation(photos).tune()
    expect(caveats(ledger, choice)).toContain('WebGPU was not timed. There is no adapter.')
  })
})

it("stops raising PyTorch's workers once training is fed or the cores are full", async () => {
  const swept = async (workload: Workload, stepMs: number) => {
    const machine = new Simulation(workload, { stepMs, cores: 2 })
    const ledger = new Ledger(machine, machine.goal)
    await sweepPyTorch(ledger)
    return [choose(ledger.trials(), machine.goal).workers, Math.max(...machine.measured.map((each) => each.workers))]
  }
  expect(await swept({ sleep: 10 }, 50)).toEqual([4, 4])
  expect(await swept({ transform: 5 }, 0)).toEqual([2, 3])
})

it('replays batch times at a training pace', () => {
  expect(replayWaitShare([10, 10, 10], 20, 1)).toBe(0)
  expect(replayWaitShare([40, 40, 40], 10, 4)).toBe(0.75)
  expect(replayWaitShare([10, 10], 30, 0)).toBe(0.25)
  expect(replayWaitShare([1, 1, 1, 30], 10, 1)).toBeCloseTo(1 / 3)
  expect(replayWaitShare([1, 1, 1, 30], 10, 4)).toBe(0)
})
