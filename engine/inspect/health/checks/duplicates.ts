import type { Check } from './check.js'
import { flagCopies } from '../duplicates/copies.js'
import { byPreference, groupBy } from '../duplicates/families.js'
import { splitAt } from '../survey/survey.js'

const EXACT = 'duplicate'
const NEAR = 'near-duplicate'

/** Copies within one split. Those across splits are leaks. */
export const duplicates: Check = {
  kinds: [
    {
      kind: EXACT,
      title: 'Exact duplicates',
      severity: 'warning',
      advice: 'A repeated sample counts more than once in training and in scores. Excluding keeps one copy of each.',
    },
    {
      kind: NEAR,
      title: 'Near duplicates',
      severity: 'warning',
      advice: 'These look like one picture, resized or recompressed. Excluding keeps the largest copy of each.',
    },
  ],
  *dataset({ survey, families, locate }) {
    const preference = byPreference(survey)
    const bySplit = (positions: number[]): number[][] => groupBy(positions, (position) => splitAt(survey, position))
    for (const family of families) {
      const identical = family.flatMap(bySplit)
      for (const copies of identical) {
        yield* flagCopies(copies, { kind: EXACT, describe: (_, other) => `Identical to ${locate(other).key}.` })
      }
      for (const copies of bySplit(identical.map(([first]) => first).sort(preference))) {
        yield* flagCopies(copies, { kind: NEAR, describe: (_, other) => `Looks the same as ${locate(other).key}.` })
      }
    }
  },
}
