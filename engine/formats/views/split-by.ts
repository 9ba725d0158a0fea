import type { SplitBy } from '../../dataset/split-options.js'
import { formatCount, listOf } from '../../errors/wording.js'
import { appendTo, DEFAULT_SPLIT, splitNamed } from '../splits.js'
import { invalidSetting } from '../table/plan.js'
import { fieldFor, textOf, visitValues, type Reading } from './values.js'

const MOST_SPLITS = 100

function quoted(values: string[]): string {
  return listOf(
    values.map((value) => (value === '' ? 'a missing value' : `"${value}"`)),
    10,
  )
}

function namedByValues(field: string, values: string[]): Map<string, string> {
  const unnamed = values.filter((value) => !/\p{L}/u.test(value) || /^(true|false)$/.test(value))
  if (unnamed.length === 0 && values.length <= MOST_SPLITS) {
    return new Map(values.map((value) => [value, splitNamed(value) ?? value]))
  }
  const held = unnamed.length > 0 ? quoted(unnamed) : `${formatCount(values.length)} values`
  const example = JSON.stringify({ val: values.filter(Boolean).slice(-1) })
  throw invalidSetting(
    'splitBy',
    `cannot name splits after "${field}", which holds ${held}.\nSay which go where in "splits", such as ${example}.`,
  )
}

function asListed({ field, splits = {} }: SplitBy, values: string[]): Map<string, string> {
  const targets = new Map<string, string>()
  for (const [split, listed] of Object.entries(splits)) {
    for (const value of [listed].flat().map((each) => String(each).trim().normalize())) {
      const refuse = (problem: string): Error =>
        invalidSetting(`splitBy.splits.${split}`, `lists "${value}", ${problem}`)
      if (!values.includes(value)) throw refuse(`which "${field}" never holds.\nUse one of: ${quoted(values)}.`)
      if ((targets.get(value) ?? split) !== split) throw refuse(`as "${targets.get(value)}" does.\nList it once.`)
      targets.set(value, split)
    }
  }
  const rest = values.filter((value) => !targets.has(value))
  if (rest.length === 0 || !Object.hasOwn(splits, DEFAULT_SPLIT)) return targets
  throw invalidSetting(
    'splitBy.splits',
    `gives no split to ${quoted(rest)} of "${field}".\nList them under any name, or remove "train", which then takes the rest.`,
  )
}

/** The samples of each split that a column names. */
export async function splitByField(splitBy: SplitBy, reading: Reading): Promise<Map<string, Uint32Array>> {
  const field = fieldFor('splitBy.field', splitBy.field, reading.description)
  const byValue = new Map<string, number[]>()
  let at = 0
  await visitValues(reading, [field], ([value]) => appendTo(byValue, textOf(value, field), reading.indices[at++]))
  const values = [...byValue.keys()]
  const targets = splitBy.splits ? asListed(splitBy, values) : namedByValues(field.name, values)
  const parts = new Map<string, number[][]>()
  for (const [value, indices] of byValue) appendTo(parts, targets.get(value) ?? DEFAULT_SPLIT, indices)
  return new Map([...parts].map(([split, lists]) => [split, Uint32Array.from(lists.flat()).sort()]))
}
