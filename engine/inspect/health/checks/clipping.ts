import { formatCount } from '../../../errors/wording.js'
import { Tensor } from '../../../tensor/tensor.js'
import type { Check } from './check.js'

const KIND = 'clipping'
/** Just below 127/128, the highest level of 8 bits. */
const FULL_SCALE = 0.99
/** A peak that only touches full scale, as in a normalised recording, is shorter than this. */
const SHORTEST_RUN = 3
const FEWEST_CLIPPED = 8

/** Samples in runs that stay flat at full scale or, as lossy codecs leave those, ripple beyond it. */
function countClipped(samples: Float32Array): number {
  let [clipped, run] = [0, 0]
  for (let at = 0; at < samples.length; at++) {
    const level = Math.abs(samples[at])
    const goesOn = samples[at] === samples[at - 1] || level > 1 || Math.abs(samples[at - 1]) > 1
    run = level < FULL_SCALE ? 0 : goesOn ? run + 1 : 1
    if (run >= SHORTEST_RUN) clipped += run === SHORTEST_RUN ? run : 1
  }
  return clipped
}

export const clipping: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Clipped audio',
      severity: 'warning',
      advice: 'These were too loud for their file, so their peaks are cut flat. That distorts the whole spectrum.',
    },
  ],
  field({ field, value }) {
    if (field.kind !== 'audio' || !(value instanceof Tensor) || value.dtype !== 'float32') return undefined
    const clipped = countClipped(value.data as Float32Array)
    if (clipped < FEWEST_CLIPPED) return undefined
    const percent = Number(((100 * clipped) / value.size).toPrecision(2))
    return { kind: KIND, message: `${percent}% of the sound is clipped: ${formatCount(clipped)} values at full scale.` }
  },
}
