import type { ShardMode } from './registry.js'

/** How many of an epoch's draws one rank takes. */
export function shardLength(draws: number, mode: ShardMode, rank: number, worldSize: number): number {
  if (mode === 'drop') return Math.floor(draws / worldSize)
  return Math.max(0, Math.ceil((mode === 'exact' ? draws - rank : draws) / worldSize))
}

export function batchCount(samples: number, batchSize: number, dropLast: boolean): number {
  return dropLast ? Math.floor(samples / batchSize) : Math.ceil(samples / batchSize)
}

export interface Shard {
  positions: Uint32Array
  repeats?: Uint32Array
}

/** As `DistributedSampler`: the order is padded from its own start, and rank r takes every `worldSize`-th from r. */
export function shardOrder(
  order: Uint32Array,
  population: number,
  mode: ShardMode,
  rank: number,
  worldSize: number,
): Shard {
  const positions = new Uint32Array(shardLength(order.length, mode, rank, worldSize))
  const timesDrawn = new Uint32Array(population)
  let repeats: Uint32Array | undefined
  for (let draw = 0, taken = 0; taken < positions.length; draw++) {
    const position = order[draw < order.length ? draw : draw % order.length]
    const repeat = timesDrawn[position]++
    if (draw !== rank + taken * worldSize) continue
    if (repeat > 0) (repeats ??= new Uint32Array(positions.length))[taken] = repeat
    positions[taken++] = position
  }
  return { positions, repeats }
}
