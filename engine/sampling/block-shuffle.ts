import type { Generator } from './generator.js'

/**
 * Shuffles the blocks, then the samples within each run of `window` blocks, so only a few blocks are in use at once.
 * `starts` holds each block's first sample index. Returns positions in `kept`, which is in ascending order.
 */
export function blockShuffleOrder(
  kept: Uint32Array,
  starts: readonly number[],
  window: number,
  random: Generator,
): Uint32Array {
  let position = 0
  const bounds = [...starts, Infinity].map((start) => {
    while (position < kept.length && kept[position] < start) position++
    return position
  })
  const blocks = random.permutation(starts.length)
  const order = new Uint32Array(kept.length)
  let filled = 0
  for (let first = 0; first < blocks.length; first += window) {
    const windowStart = filled
    for (const block of blocks.subarray(first, first + window)) {
      for (let member = bounds[block]; member < bounds[block + 1]; member++) order[filled++] = member
    }
    const members = order.slice(windowStart, filled)
    order.set(
      random.permutation(members.length).map((at) => members[at]),
      windowStart,
    )
  }
  return order
}
