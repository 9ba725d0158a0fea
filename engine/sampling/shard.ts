import { inSteps } from './in-steps.js'
import type { ShardMode } from './registry.js'

/**
 * How a range of turns in an epoch's order is dealt to the ranks. Turns past the order's end take its first draws again.
 * Whatever the deal, the steps so far have used the first turns and no others, so other ranks can take up the rest.
 */
export interface Deal {
  start: number
  end: number
  worldSize: number
  batchSize: number
  dropLast: boolean
  /** Each rank takes a run of each step's turns, where otherwise rank r takes every `worldSize`-th from r. */
  inRuns?: boolean
}

/** Where one rank's batches begin and end among its samples. */
export interface Batching {
  samples: number
  batches: number
  batchSize: number
  /** Its last sample is a batch of its own, because other ranks have a sample more and need a step for it. */
  splitsLast: boolean
}

/** As `DistributedSampler`: the turns in an epoch of so many draws. */
export function turnCount(draws: number, mode: ShardMode, worldSize: number): number {
  if (mode === 'exact') return draws
  return (mode === 'pad' ? Math.ceil : Math.floor)(draws / worldSize) * worldSize
}

export function batchingOf({ start, end, worldSize, batchSize, dropLast }: Deal, rank: number): Batching {
  const samples = Math.max(0, Math.ceil((end - start - rank) / worldSize))
  const isShort = samples * worldSize < end - start
  const splitsLast = isShort && !dropLast && batchSize > 1 && samples > 0 && samples % batchSize === 0
  const batches = (dropLast ? Math.floor : Math.ceil)(samples / batchSize) + Number(splitsLast)
  return { samples, batches, batchSize, splitsLast }
}

export function batchRange({ samples, batches, batchSize, splitsLast }: Batching, batch: number): [number, number] {
  const startOf = (at: number): number =>
    splitsLast && at === batches - 1 ? samples - 1 : Math.min(samples, at * batchSize)
  return [startOf(batch), startOf(batch + 1)]
}

/** The first turn that is left after so many steps. */
export function turnAfter(deal: Deal, steps: number): number {
  const { batches, splitsLast } = batchingOf(deal, deal.worldSize - 1)
  if (splitsLast && steps === batches - 1) return deal.end - deal.worldSize
  return Math.min(deal.end, deal.start + steps * deal.batchSize * deal.worldSize)
}

export interface Shard {
  positions: Uint32Array
  repeats?: Uint32Array
}

/** One rank's share of an order, whose draws are positions below `population`. */
export function shardOrder(order: Uint32Array, population: number, deal: Deal, rank: number): Shard {
  const dealing = new Dealing(order, population, deal, rank)
  const { positions, repeats } = inSteps(dealing.positions.length, dealing, dealEach)
  return { positions, repeats }
}

class Dealing {
  readonly positions: Uint32Array
  readonly timesDrawn: Uint32Array
  repeats?: Uint32Array
  turn = 0

  constructor(
    readonly order: Uint32Array,
    population: number,
    readonly deal: Deal,
    readonly rank: number,
  ) {
    this.positions = new Uint32Array(batchingOf(deal, rank).samples)
    this.timesDrawn = new Uint32Array(population)
  }
}

function dealEach(dealing: Dealing, from: number, to: number): void {
  const { order, positions, timesDrawn, rank } = dealing
  const { start, worldSize, batchSize, inRuns } = dealing.deal
  let { turn } = dealing
  for (let taken = from; taken < to; taken++) {
    const earlier = inRuns ? taken - (taken % batchSize) : taken
    const run = inRuns ? Math.min(batchSize, positions.length - earlier) : 1
    const own = start + earlier * worldSize + rank * run + taken - earlier
    let repeat = 0
    for (; turn <= own; turn++) {
      positions[taken] = order[turn < order.length ? turn : turn % order.length]
      repeat = timesDrawn[positions[taken]]++
    }
    if (repeat > 0) (dealing.repeats ??= new Uint32Array(positions.length))[taken] = repeat
  }
  dealing.turn = turn
}
