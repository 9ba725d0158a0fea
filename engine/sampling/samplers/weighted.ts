import { z } from 'zod'
import { bound } from '../../codegen/python-code.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatCount } from '../../errors/wording.js'
import { identity, type Generator } from '../generator.js'
import { defineSampler, numSamples } from '../sampler.js'

function invalid(message: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', message, { path: 'sampler' })
}

function checkWeights(weights: Float64Array, draws: number, replacement: boolean): void {
  const positive = weights.reduce((count, weight) => count + Number(weight > 0), 0)
  if (draws > 0 && positive === 0) throw invalid('No kept sample has a weight above 0.\nCheck "sampler.weights".')
  if (!replacement && draws > positive) {
    throw invalid(
      `Cannot draw ${formatCount(draws)} samples without replacement: ${formatCount(positive)} have a weight above 0.\n` +
        'Lower "sampler.numSamples", or set "sampler.replacement" to true.',
    )
  }
}

/** `torch.multinomial(weights, draws, replacement=True)` */
export function drawWithReplacement(weights: Float64Array, draws: number, random: Generator): Uint32Array {
  let total = 0
  const cumulative = weights.map((weight) => (total += weight)).map((sum) => sum / total)
  return new Uint32Array(draws).map(() => {
    const target = random.double()
    let low = 0
    for (let high = cumulative.length - 1; low < high;) {
      const middle = (low + high) >>> 1
      if (cumulative[middle] < target) low = middle + 1
      else high = middle
    }
    return low
  })
}

/** `torch.multinomial(weights, draws, replacement=False)` */
function drawWithoutReplacement(weights: Float64Array, draws: number, random: Generator): Uint32Array {
  const scores = weights.map((weight) => weight / -Math.log1p(-random.double()))
  return identity(weights.length)
    .sort((a, b) => scores[b] - scores[a] || a - b)
    .slice(0, draws)
}

export const weighted = defineSampler({
  schema: z.strictObject({
    kind: z.literal('weighted'),
    weights: z
      .union([z.string(), z.array(z.number().min(0))])
      .describe('A numeric field, or one weight for each sample of the split.'),
    replacement: z.boolean().default(true),
    numSamples,
  }),
  measure: ({ weights }) => ({ of: 'weight', key: 'weights', from: weights }),
  check: ({ replacement }, weights, count) => checkWeights(weights, count, replacement),
  order: ({ replacement }, { measures, count, random }) =>
    (replacement ? drawWithReplacement : drawWithoutReplacement)(measures, count, random),
  python: ({ weights, replacement }) => bound('orders.weighted', { weights, replacement }),
})
