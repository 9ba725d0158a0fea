import type { Check } from './check.js'
import { flagCopies } from '../duplicates/copies.js'
import { splitAt } from '../survey/survey.js'

const KIND = 'duplicate-leak'

export const leaks: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Leaks across splits',
      severity: 'warning',
      advice:
        'A model is scored on what it was trained on, so its scores are too high. Excluding keeps the evaluation copy.',
    },
  ],
  *dataset({ survey, families, locate }) {
    for (const family of families) {
      const copies = family.flat()
      const identicalSet = new Map(family.flatMap((set) => set.map((position) => [position, set])))
      yield* flagCopies(copies, {
        kind: KIND,
        stays: (position) => splitAt(survey, position) === splitAt(survey, copies[0]),
        describe(position, other) {
          const { key, split } = locate(other)
          const likeness = identicalSet.get(position) === identicalSet.get(other) ? 'Identical to' : 'Looks the same as'
          return `${likeness} ${key}, in ${split}.`
        },
      })
    }
  },
}
