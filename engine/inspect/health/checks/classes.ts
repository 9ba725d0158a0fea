import { plural } from '../../../errors/wording.js'
import type { Check } from './check.js'
import { READ, type Survey, type SurveySplit } from '../survey/survey.js'

const MISSING = 'missing-class'
const RARE = 'rare-class'
/** A class is very rare when the median class is this many times its size. */
const RARITY = 8

interface Members {
  count: number
  /** The position of one of them. */
  example: number
}

function countClasses({ states, labels }: Survey, { start, length }: SurveySplit): Map<number, Members> {
  const classes = new Map<number, Members>()
  for (let position = start; position < start + length; position++) {
    if (states[position] !== READ || Number.isNaN(labels[position])) continue
    const members = classes.get(labels[position])
    if (members) members.count++
    else classes.set(labels[position], { count: 1, example: position })
  }
  return classes
}

export const classes: Check = {
  kinds: [
    {
      kind: MISSING,
      title: 'Missing classes',
      severity: 'warning',
      advice: 'A class cannot be learned, or its accuracy measured, in a split that lacks it.',
      aboutClass: true,
    },
    {
      kind: RARE,
      title: 'Rare classes',
      severity: 'warning',
      advice: 'Look for a misspelt class name. If the class is real, gather more of it, or use the weighted sampler.',
      aboutClass: true,
    },
  ],
  *dataset({ survey, complete, className }) {
    // Files are often sorted by class, so part of a scan says nothing about balance.
    if (!complete) return
    const labelled = survey.splits
      .map((split) => ({ split, found: countClasses(survey, split) }))
      // Hugging Face gives every sample of a hidden test set the label −1.
      .filter(({ found }) => found.size > (found.has(-1) ? 1 : 0))
    const examples = new Map<number, number | undefined>()
    for (const { split } of labelled)
      split.label?.classes?.forEach((name, label) => name && examples.set(label, undefined))
    for (const { found } of labelled) {
      for (const [label, { example }] of found) if (label !== -1) examples.set(label, examples.get(label) ?? example)
    }
    for (const { split, found } of labelled) {
      const field = split.label?.name
      // Text with a new value in most rows is a target to predict, and not a set of classes.
      if (split.label?.kind !== 'label' && examples.size > survey.states.length / 2) continue
      const sizes = Float64Array.from(found.values(), ({ count }) => count).sort()
      const median = sizes[sizes.length >> 1]
      for (const [label, related] of examples) {
        const members = found.get(label)
        const name = `Class "${className(label)}"`
        if (!members) {
          yield { kind: MISSING, at: split.name, field, related, message: `${name} has no samples in ${split.name}.` }
        } else if (members.count * RARITY <= median) {
          const message = `${name} has ${plural(members.count, 'sample')} in ${split.name}, and the median class has ${plural(median, 'sample')}.`
          yield { kind: RARE, at: members.example, field, message }
        }
      }
    }
  },
}
