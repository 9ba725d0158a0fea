import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { namedClasses } from '../../errors/wording.js'
import { scanSamples } from '../measure/scan-samples.js'
import { numbersIn } from '../objects/object-fields.js'
import type { ClassBalance } from './statistics-types.js'
import { className } from '../preview/value-text.js'

/** Counts each class of a field of labels in every split that has the field. A class with no samples counts 0. */
export async function classBalance(
  allSplits: Record<string, DatasetDescription>,
  field: Field,
  onTick: (done: number, total: number) => void,
): Promise<ClassBalance> {
  const splits = Object.entries(allSplits).filter(([, { fields }]) => fields.some(({ name }) => name === field.name))
  const counts = new Map<number, number[]>()
  const countsOf = (label: number): number[] => {
    if (!counts.has(label)) counts.set(label, new Array<number>(splits.length).fill(0))
    return counts.get(label)!
  }
  for (const { label } of namedClasses(field.classes)) countsOf(label)
  for (const [at, [, description]] of splits.entries()) {
    const reader = await openReader(description)
    const count = (_index: number, [label]: unknown[]): void => {
      if (field.objects) for (const each of numbersIn(label)) countsOf(each)[at]++
      else if (typeof label === 'bigint' || Number.isFinite(label)) countsOf(Number(label))[at]++
    }
    await scanSamples(reader, description.length, [field], count, {
      onTick: (done) => onTick(done, description.length),
    })
    reader.close?.()
  }
  const classes = Array.from(counts, ([label, perSplit]) => ({
    label,
    name: className(field, label),
    counts: perSplit,
  }))
  return { field: field.name, splits: splits.map(([name]) => name), classes: classes.sort((a, b) => a.label - b.label) }
}
