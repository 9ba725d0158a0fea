import type { DatasetConfig } from '../../dataset/options.js'
import { listOf } from '../../errors/wording.js'
import type { Progress } from '../../runtime/task.js'
import { identity } from '../../sampling/generator.js'
import type { Source } from '../source.js'
import { DEFAULT_SPLIT, inSplitOrder } from '../splits.js'
import { invalidSetting } from '../table/plan.js'
import { holdOut } from './holdout.js'
import { splitByField } from './split-by.js'
import { describeView } from './view.js'

function checkTrain(setting: string, splits: string[]): void {
  if (splits.includes(DEFAULT_SPLIT)) return
  const fix = 'Remove it, or give "train" its files in "dataset.files".'
  throw invalidSetting(setting, `divides train, and the dataset has only ${listOf(splits)}.\n${fix}`)
}

function checkNew(setting: string, made: string[], existing: string[]): void {
  const taken = made.find((split) => existing.includes(split))
  if (taken === undefined) return
  throw invalidSetting(`${setting}.splits`, `would make "${taken}", which the dataset has already.\nUse another name.`)
}

/** The source with train divided by `splitBy`, and what is left of it by `holdout`. Exclusions play no part. */
export async function divideTrain(
  source: Source,
  { splitBy, holdout }: DatasetConfig,
  report: (update: Progress) => void,
): Promise<Source> {
  checkTrain(splitBy ? 'splitBy' : 'holdout', Object.keys(source.splits))
  const { [DEFAULT_SPLIT]: description, ...others } = source.splits
  const warnings = [...source.warnings]
  const all = identity(description.length)
  const parts = splitBy
    ? await splitByField(splitBy, { description, indices: all, report })
    : new Map([[DEFAULT_SPLIT, all]])
  checkNew('splitBy', [...parts.keys()], Object.keys(others))
  if (holdout) {
    const existing = [...parts.keys(), ...Object.keys(others)]
    checkTrain('holdout', existing)
    checkNew('holdout', Object.keys(holdout.splits), existing)
    const reading = { description, indices: parts.get(DEFAULT_SPLIT)!, report }
    for (const [split, own] of await holdOut(holdout, reading, (text) => warnings.push(text))) parts.set(split, own)
  }
  const views = [...parts].map(([split, indices]): [string, typeof description] => [
    split,
    describeView(source, DEFAULT_SPLIT, indices),
  ])
  const sameFiles = views.map(([split]) => [split, source.files[DEFAULT_SPLIT]] as const)
  return {
    ...source,
    splits: Object.fromEntries(inSplitOrder([...views, ...Object.entries(others)])),
    files: { ...source.files, ...Object.fromEntries(sameFiles) },
    warnings,
  }
}
