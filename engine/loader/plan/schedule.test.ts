import path from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { python as pythonCode } from '../../codegen/literals.js'
import { identity } from '../../sampling/generator.js'
import { pythonOrder, samplerSchema } from '../../sampling/registry.js'
import { drawCount } from '../../sampling/sampler.js'
import { sampleSeed } from '../../sampling/seed.js'
import { projectRoot, python, runTorch } from '../../testing/environment.js'
import type { Position } from '../types.js'
import { Schedule } from './schedule.js'
import { positionFrom, stateAt } from './state.js'

const DIGESTS = { dataset: 'd', contents: 'c', order: 'o' }
const EPOCH = 2

/** One epoch, run by each number of ranks in turn for some steps, and by the last to its end. */
const runs = fc.record({
  sampler: fc
    .tuple(
      fc.constantFrom<object>(
        { kind: 'sequential' },
        { kind: 'shuffle' },
        { kind: 'blockShuffle', blockSize: 4, window: 2 },
        { kind: 'bucketed', field: 'x', poolBatches: 2 },
        { kind: 'classBalanced', field: 'x' },
        { kind: 'weighted', weights: 'x', numSamples: 37 },
      ),
      fc.constantFrom('pad', 'drop', 'exact'),
    )
    .map(([sampler, shard]) => samplerSchema.parse({ ...sampler, shard })),
  samples: fc.integer({ min: 1, max: 60 }),
  seed: fc.nat(),
  batchSize: fc.integer({ min: 1, max: 5 }),
  dropLast: fc.boolean(),
  evenBatches: fc.constantFrom(false, false, true),
  stages: fc.array(fc.record({ worldSize: fc.integer({ min: 1, max: 5 }), steps: fc.integer({ min: 1, max: 4 }) }), {
    minLength: 1,
    maxLength: 3,
  }),
})
type Run = typeof runs extends fc.Arbitrary<infer Value> ? Value : never

function populationOf({ samples }: Run) {
  const kept = identity(samples).map((at) => at + (at >> 2))
  return { kept, measures: Float64Array.from(kept, (index) => 1 + ((index * 7) % 11)) }
}

/** For each stage, every rank's batches of [index, seed], and the state that rank 0 then saves. */
async function play(run: Run) {
  const played = []
  let state: Position | undefined
  for (const [at, { worldSize, steps }] of run.stages.entries()) {
    const scheduleOf = (rank: number) =>
      new Schedule(run, populationOf(run), { rank, worldSize, evenBatches: run.evenBatches })
    const first = scheduleOf(0)
    const from: Position = first.adopt(state ? positionFrom(state, first, DIGESTS) : first.startOf(EPOCH))
    const until = at === run.stages.length - 1 ? Infinity : from.batch + steps
    const ranks: number[][][][] = []
    for (let rank = 0; rank < worldSize; rank++) {
      const schedule = scheduleOf(rank)
      const plan = await schedule.plan(EPOCH, rank, from.rest)
      ranks[rank] = [...identity(plan.batches)].slice(from.batch, until).map((batch) => {
        const { indices, repeats } = schedule.work(plan, EPOCH, batch)
        return [...indices].map((index, row) => [index, sampleSeed(run.seed, EPOCH, index, repeats?.[row] ?? 0)])
      })
    }
    state = JSON.parse(JSON.stringify(stateAt({ ...from, batch: from.batch + ranks[0].length }, first, DIGESTS)))
    played.push({ ranks, state: state! })
  }
  return played
}

async function drawsOf(run: Run) {
  return (await play(run)).flatMap(({ ranks }) => ranks.flat(2).map(String)).sort()
}

it('loses and repeats no draw, however often the number of ranks changes', async () => {
  const property = fc.asyncProperty(runs, async (given) => {
    const run = { ...given, dropLast: false, evenBatches: false }
    const whole = (shard: Run['sampler']['shard']) =>
      drawsOf({ ...run, sampler: { ...run.sampler, shard }, stages: run.stages.slice(0, 1) })
    const played = await play(run)
    fc.pre(played[0].ranks[0].length > 0)
    const drawn = await drawsOf(run)
    const wasResumed = played.some(({ state }) => state.rest && state.batch > 0)
    expect(drawn).toEqual(await whole(run.sampler.shard === 'pad' && wasResumed ? 'exact' : run.sampler.shard))
  })
  await fc.assert(property, { seed: 11, numRuns: 600 })
})

it('keeps batches full and steps equal in a rest with dropLast, and drops less than a step', async () => {
  const property = fc.asyncProperty(runs, async (given) => {
    const run = { ...given, dropLast: true, stages: [given.stages[0], { worldSize: 6, steps: 0 }] }
    const [before, after] = await play(run)
    expect(new Set(after.ranks.map(({ length }) => length)).size).toBe(1)
    expect(after.ranks.flat().filter(({ length }) => length !== run.batchSize)).toEqual([])
    const drawn = await drawsOf(run)
    expect(new Set(drawn).size).toBe(drawn.length)
    const step = run.batchSize * Math.max(6, before.ranks.length)
    expect(drawCount(run.sampler, run.samples) - drawn.length).toBeLessThan(step)
  })
  await fc.assert(property, { seed: 12, numRuns: 300 })
})

it('gives all ranks as many steps, unless batches of one sample or too few samples forbid it', async () => {
  const property = fc.asyncProperty(runs, async (given) => {
    const run = { ...given, dropLast: false }
    const { ranks, state } = (await play(run)).at(-1)!
    const sizes = ranks.flat().map(({ length }) => length)
    expect(sizes.filter((size) => size < 1 || size > run.batchSize)).toEqual([])
    if (run.batchSize > 1 && (sizes.length === 0 || ranks.every(({ length }) => length > 0)))
      expect(new Set(ranks.map(({ length }) => length)).size, JSON.stringify(state)).toBe(1)
    else if (run.batchSize > 1) expect(ranks.flat(2).length).toBeLessThan(ranks.length)
  })
  await fc.assert(property, { seed: 13, numRuns: 500 })
})

it('deals even batches in runs, with the padding last', async () => {
  const sampler = samplerSchema.parse({ kind: 'sequential', shard: 'exact' })
  const stages = [{ worldSize: 2, steps: 0 }]
  const [{ ranks }] = await play({
    sampler,
    samples: 7,
    seed: 0,
    batchSize: 2,
    dropLast: false,
    evenBatches: true,
    stages,
  })
  expect(JSON.stringify(ranks.map((batches) => batches.map((batch) => batch.map(([index]) => index))))).toBe(
    '[[[0,1],[5,6]],[[2,3],[7,0]]]',
  )
})

const TWIN = `
import itertools, json, sys
from dataclasses import replace
from functools import partial
from batchscope.pytorch import orders
from batchscope.pytorch.schedule import Position, Schedule

class Samples:
    def __init__(self, kept):
        self.kept, self.data = kept, self
    def read(self, index, field):
        return 1 + index * 7 % 11

def play(run):
    state, samples, sampler = None, Samples(run["kept"]), run["sampler"]
    for stage in run["stages"]:
        first = Schedule(samples, eval(run["order"]), sampler.get("numSamples"), sampler["shard"], run["seed"],
                         run["batchSize"], run["dropLast"], 0, stage["worldSize"], run["evenBatches"])
        start = first.adopt(first.position(state, digests) if state else Position(${EPOCH}))
        steps = None if stage is run["stages"][-1] else stage["steps"]
        ranks = [list(itertools.islice(replace(first, rank=rank).batches(start), steps)) for rank in range(first.world_size)]
        state = first.state(replace(start, batch=start.batch + len(ranks[0])), digests)
        yield {"ranks": ranks, "state": state}

runs, digests = json.load(sys.stdin)
print(json.dumps([list(play(run)) for run in runs]))
`

it.skipIf(!python)('has a twin in Python, with the same batches, seeds and states', async () => {
  const cases = fc.sample(runs, { seed: 14, numRuns: 500 })
  const fields = [{ name: 'x', kind: 'number', dtype: 'int64', shape: [] }] as never
  const described = cases.map((run) => {
    return { ...run, kept: [...populationOf(run).kept], order: pythonCode('', pythonOrder(run.sampler, { fields })) }
  })
  const env = { ...process.env, PYTHONPATH: path.join(projectRoot, 'engine/python'), PYTHONDONTWRITEBYTECODE: '1' }
  const twins = JSON.parse(runTorch(TWIN, [], { env, input: JSON.stringify([described, DIGESTS]) }))
  for (const [at, run] of cases.entries()) expect(twins[at], JSON.stringify(run)).toEqual(await play(run))
})
