import { BatchscopeError } from '../errors/errors.js'
import { formatCount } from '../errors/wording.js'
import { identity, type Generator } from './generator.js'

function invalid(message: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', message, { path: 'sampler' })
}

export function checkWeights(weights: Float64Array, draws: number, replacement: boolean): void {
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
export function drawWithoutReplacement(weights: Float64Array, draws: number, random: Generator): Uint32Array {
  const scores = weights.map((weight) => weight / -Math.log1p(-random.double()))
  return identity(weights.length)
    .sort((a, b) => scores[b] - scores[a] || a - b)
    .slice(0, draws)
}

/** Gives every class the same total weight. */
export function balancedWeights(labels: Float64Array): Float64Array {
  const counts = new Map<number, number>()
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1)
  return labels.map((label) => 1 / counts.get(label)!)
}
