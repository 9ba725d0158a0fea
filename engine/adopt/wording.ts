import { figure, plural } from '../errors/wording.js'
import type { Adoption, Speed } from './types.js'

function allowed({ tolerance }: Adoption): string {
  if (!tolerance?.largest) return 'Nothing but the rounding of floats may differ.'
  const mean = tolerance.mean < tolerance.largest ? `, and by ${tolerance.mean} on average` : ''
  return `A pixel may differ by ${plural(tolerance.largest, 'level')} of 255${mean}.`
}

/** What the comparison found, with its tolerance. The page shows it too. */
export function proofText(adoption: Adoption): string {
  const { same, compared, difference, largestDifference, tolerance } = adoption
  if (!same) return `${difference} ${allowed(adoption)}`
  const found = tolerance?.largest ? ` The most was ${largestDifference}.` : ''
  return `${plural(compared, 'sample')} compared under the same seeds, and all match. ${allowed(adoption)}${found}`
}

function speedText({ samplesPerSecond, workers }: Speed): string {
  return `${figure(samplesPerSecond)} samples/s with ${plural(workers, 'worker')}`
}

export function speedUpText({ speedUp, speeds }: Adoption): [headline: string, evidence: string] | undefined {
  if (!speedUp || !speeds) return undefined
  return [
    `${speedUp.toFixed(speedUp < 10 ? 2 : 1)}× as fast${speedUp < 1 ? ', so your own loader is the faster' : ''}.`,
    `Flat out, Batchscope gives ${speedText(speeds.batchscope)}, and PyTorch ${speedText(speeds.pytorch)}.`,
  ]
}
