import type { Dataset } from '../dataset/dataset.js'
import { subset } from '../dataset/subset.js'
import { BatchscopeError } from '../errors/errors.js'
import { Generator } from './generator.js'

/** As `random_split`: counts that add up to the total, or fractions that add up to 1, with the rest dealt out in turn. */
function partSizes(parts: readonly number[], total: number): number[] {
  const sum = parts.reduce((sofar, part) => sofar + part, 0)
  if (parts.every((part) => part >= 0)) {
    if (Math.abs(sum - 1) < 1e-9) {
      const sizes = parts.map((fraction) => Math.floor(total * fraction))
      const rest = total - sizes.reduce((sofar, size) => sofar + size, 0)
      return sizes.map((size, at) => size + Math.ceil((rest - at) / sizes.length))
    }
    if (sum === total && parts.every(Number.isInteger)) return [...parts]
  }
  throw new BatchscopeError(
    'USAGE',
    `Cannot split ${total} samples into ${parts.join(', ')}.\nGive fractions that add up to 1, or counts that add up to ${total}.`,
  )
}

/** Splits as `torch.utils.data.random_split` does with a generator of the same seed. */
export function randomSplit(
  dataset: Dataset,
  parts: readonly number[],
  { seed = 0 }: { seed?: number } = {},
): Dataset[] {
  const order = new Generator(seed).permutation(dataset.length)
  let end = 0
  return partSizes(parts, dataset.length).map((size) => subset(dataset, order.subarray(end, (end += size))))
}

/** Splits so that each part has its share of every class, to within a sample or two, and exactly its size. */
export function splitByClass(
  dataset: Dataset,
  labels: Float64Array,
  parts: readonly number[],
  seed: number,
): Dataset[] {
  const sizes = partSizes(parts, dataset.length)
  const chosen = sizes.map((): number[] => [])
  const byClass = new Generator(seed).permutation(dataset.length).sort((a, b) => labels[a] - labels[b])
  // Walking class by class, each sample goes to the part that is furthest behind its share.
  byClass.forEach((index, dealt) => {
    const deficits = sizes.map((size, part) =>
      chosen[part].length < size ? size * (dealt + 1) - chosen[part].length * byClass.length : -Infinity,
    )
    chosen[deficits.indexOf(Math.max(...deficits))].push(index)
  })
  return chosen.map((indices) =>
    subset(
      dataset,
      indices.sort((a, b) => a - b),
    ),
  )
}
