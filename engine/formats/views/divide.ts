import type { DatasetDescription } from '../../dataset/description.js'
import type { DatasetConfig } from '../../dataset/options.js'
import { listOf } from '../../errors/wording.js'
import type { Progress } from '../../runtime/task.js'
import { identity } from '../../sampling/generator.js'
import { cachedIndex, type IndexIdentity } from '../../storage/cache/index-cache.js'
import { joinLocation } from '../../storage/location.js'
import { findFile } from '../../storage/storage.js'
import type { Source } from '../source.js'
import { DEFAULT_SPLIT, inSplitOrder } from '../splits.js'
import { invalidSetting } from '../table/plan.js'
import { holdOut } from './holdout.js'
import { splitByField } from './split-by.js'
import { describeView } from './view.js'

type Report = (update: Progress) => void

interface Division {
  parts: Map<string, Uint32Array>
  warnings: string[]
}

/** Dividing this many samples takes no longer than looking them up. */
const UNCACHED_SAMPLES = 5000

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

async function divide({ splits }: Source, { splitBy, holdout }: DatasetConfig, report: Report): Promise<Division> {
  const { [DEFAULT_SPLIT]: description, ...others } = splits
  const warnings: string[] = []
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
  return { parts, warnings }
}

/** All that a division depends on. */
async function identityOf({ root, files, splits }: Source, dataset: DatasetConfig): Promise<IndexIdentity> {
  const { split, fields, exclude, excludeDigests, ...settings } = dataset
  const train = splits[DEFAULT_SPLIT]
  const found = await Promise.all(files[DEFAULT_SPLIT].map((key) => findFile(joinLocation(root, key))))
  const options = [train.digest, train.fields, Object.keys(splits), settings]
  return { kind: 'division-1', files: found.filter((file) => file !== undefined), options }
}

/** The source with train divided by `splitBy`, and what is left of it by `holdout`. Exclusions play no part. */
export async function divideTrain(source: Source, dataset: DatasetConfig, report: Report): Promise<Source> {
  checkTrain(dataset.splitBy ? 'splitBy' : 'holdout', Object.keys(source.splits))
  const { [DEFAULT_SPLIT]: train, ...others } = source.splits
  const work = (): Promise<Division> => divide(source, dataset, report)
  const isCached = train.digest !== undefined && train.length > UNCACHED_SAMPLES
  const { parts, warnings } = await (isCached ? cachedIndex(await identityOf(source, dataset), work) : work())
  const views = [...parts].map(([split, indices]): [string, DatasetDescription] => [
    split,
    describeView(source, DEFAULT_SPLIT, indices),
  ])
  const sameFiles = views.map(([split]) => [split, source.files[DEFAULT_SPLIT]] as const)
  return {
    ...source,
    splits: Object.fromEntries(inSplitOrder([...views, ...Object.entries(others)])),
    files: { ...source.files, ...Object.fromEntries(sameFiles) },
    warnings: [...source.warnings, ...warnings],
  }
}
