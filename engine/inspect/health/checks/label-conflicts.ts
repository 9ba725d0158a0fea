import type { Check } from './check.js'
import { flagCopies } from '../duplicates/copies.js'

const KIND = 'duplicate-label-conflict'

export const labelConflicts: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Conflicting labels',
      severity: 'warning',
      advice: 'The same sample has different labels. The scan cannot tell which is right, so look before you exclude.',
    },
  ],
  *dataset({ survey: { labels }, families, className, locate }) {
    for (const family of families) {
      // Hugging Face writes −1 for a label that is withheld.
      const copies = family.flat().filter((position) => !Number.isNaN(labels[position]) && labels[position] !== -1)
      const flags = flagCopies(copies, {
        kind: KIND,
        stays: (position) => labels[position] === labels[copies[0]],
        describe: (position, other) =>
          `Labelled "${className(labels[position])}", but its duplicate ${locate(other).key} is labelled "${className(labels[other])}".`,
      })
      for (const flag of flags) yield { ...flag, label: className(labels[Number(flag.at)]) }
    }
  },
}
