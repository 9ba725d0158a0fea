import type { DatasetConfig } from '../../dataset/options.js'
import { formatCount, listOf } from '../../errors/wording.js'
import type { Source } from '../source.js'
import { invalidSetting } from '../table/plan.js'
import { describeView } from './view.js'

/** Writes each rising run as a range: `0-3 7 5`. */
export function formatIndices(indices: readonly number[]): string {
  const runs: [first: number, last: number][] = []
  for (const index of indices) {
    const run = runs.at(-1)
    if (run?.[1] === index - 1) run[1] = index
    else runs.push([index, index])
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(' ')
}

export function parseIndices(text: string, length: number, setting: string): Uint32Array {
  const indices: number[] = []
  for (const [run] of text.matchAll(/[^\s,]+/g)) {
    const [first, last = first] = /^\d+(-\d+)?$/.test(run) ? run.split('-').map(Number) : [NaN]
    if (!(first <= last && last < length)) {
      const fix = `Give numbers below ${formatCount(length)} and rising ranges, such as "0-99 104".`
      throw invalidSetting(setting, `cannot hold "${run}".\n${fix}`)
    }
    for (let index = first; index <= last; index++) indices.push(index)
  }
  return Uint32Array.from(indices)
}

/** The source with only the listed samples of each split, as torch's `Subset` gives them. */
export function keepIndices(source: Source, listed: NonNullable<DatasetConfig['indices']>): Source {
  const splits = { ...source.splits }
  for (const [split, { of, keep }] of Object.entries(listed)) {
    const setting = `indices.${split}`
    if (!Object.hasOwn(splits, split)) {
      throw invalidSetting(setting, `names no split of the dataset.\nUse one of: ${listOf(Object.keys(splits))}.`)
    }
    const { length } = splits[split]
    if (length !== of) {
      const change = `was listed for ${formatCount(of)} samples, and there are now ${formatCount(length)}`
      throw invalidSetting(setting, `${change}, so its numbers mean other samples.\nList them again, or adopt again.`)
    }
    splits[split] = describeView(source, split, parseIndices(keep, length, `${setting}.keep`))
  }
  return { ...source, splits }
}
