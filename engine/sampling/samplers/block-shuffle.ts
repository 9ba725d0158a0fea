import { z } from 'zod'
import { bound } from '../../codegen/python-code.js'
import type { Generator } from '../generator.js'
import { defineSampler, type Population } from '../sampler.js'

const DEFAULT_BLOCK_SIZE = 1024

function blockStarts({ kept, blocks }: Population, blockSize?: number): number[] {
  if (blocks && blockSize === undefined) return blocks
  const size = blockSize ?? DEFAULT_BLOCK_SIZE
  return Array.from({ length: Math.ceil(((kept.at(-1) ?? -1) + 1) / size) }, (_, block) => block * size)
}

/**
 * Shuffles the blocks, then the samples within each run of `window` blocks, so only a few blocks are in use at once.
 * `starts` holds each block's first sample index. Returns positions in `kept`, which is in ascending order.
 */
function blockShuffleOrder(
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

export const blockShuffle = defineSampler({
  schema: z.strictObject({
    kind: z.literal('blockShuffle'),
    blockSize: z.int().min(1).optional().describe("Samples in a block. Defaults to the format's own blocks."),
    window: z.int().min(1).default(4).describe('How many blocks are mixed together.'),
  }),
  order: ({ blockSize, window }, draw) =>
    blockShuffleOrder(draw.kept, blockStarts(draw, blockSize), window, draw.random),
  python: ({ blockSize: size, window }, { blocks }) =>
    bound('orders.block_shuffled', { window, size, starts: size === undefined ? blocks : undefined }),
})
