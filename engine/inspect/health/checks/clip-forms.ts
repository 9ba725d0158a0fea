import { formatCount, plural } from '../../../errors/wording.js'
import { readPositions, type Survey } from '../survey/survey.js'
import type { Check } from './check.js'

const RATE = 'odd-sample-rate'
const CHANNELS = 'odd-channels'

/** The samples whose number is not the commonest one. */
function oddOnes(survey: Survey, numbers: Uint32Array | Uint16Array): { usual: number; positions: Uint32Array } {
  const known = readPositions(survey, (position) => numbers[position] !== 0)
  const counts = new Map<number, number>()
  for (const position of known) counts.set(numbers[position], (counts.get(numbers[position]) ?? 0) + 1)
  const [usual] = [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [0, 0])
  return { usual, positions: known.filter((position) => numbers[position] !== usual) }
}

export const clipForms: Check = {
  kinds: [
    {
      kind: CHANNELS,
      title: 'Odd channel counts',
      severity: 'warning',
      advice: 'Clips that differ in their channels do not batch together. The "mono" op mixes each down to one.',
    },
    {
      kind: RATE,
      title: 'Odd sample rates',
      severity: 'note',
      advice: 'The ops resample these. One from a lower rate lacks the high frequencies, and a model may learn that.',
    },
  ],
  *dataset({ survey }) {
    for (const [field, { rates, channels }] of survey.clips) {
      const byChannels = oddOnes(survey, channels)
      for (const at of byChannels.positions) {
        const message = `The clip has ${plural(channels[at], 'channel')}, and most have ${byChannels.usual}.`
        yield { kind: CHANNELS, at, field, message }
      }
      const byRate = oddOnes(survey, rates)
      for (const at of byRate.positions) {
        const message = `The clip's sample rate is ${formatCount(rates[at])} Hz, and most have ${formatCount(byRate.usual)} Hz.`
        yield { kind: RATE, at, field, message }
      }
    }
  },
}
