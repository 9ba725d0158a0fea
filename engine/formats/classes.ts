import type { DatasetConfig } from '../dataset/options.js'
import { BatchscopeError } from '../errors/errors.js'
import { formatCount, listOf } from '../errors/wording.js'
import { LIMITS } from '../storage/limits.js'
import { sortByCodePoint } from '../storage/listing/order.js'
import { questionError } from './question.js'

export interface ClassMap {
  /** The name of each label. A label that a map leaves unused is named by its number. */
  names: string[]
  labels: Map<string, number>
}

function invalidClasses(problem: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', `"dataset.classes" ${problem}`, { path: 'dataset.classes' })
}

/** The class map that a config gives. Where a map merges classes into one label, their names are joined. */
export function pinnedClasses(pinned: NonNullable<DatasetConfig['classes']>): ClassMap {
  if (Array.isArray(pinned)) {
    const labels = new Map(pinned.map((name, label) => [name, label]))
    const repeated = pinned.find((name, label) => labels.get(name) !== label)
    if (repeated !== undefined) throw invalidClasses(`lists "${repeated}" twice.\nList each class once.`)
    return { names: pinned, labels }
  }
  const labels = new Map(Object.entries(pinned))
  const names: (string | undefined)[] = []
  for (const [name, label] of labels) {
    if (label > LIMITS.label) {
      throw invalidClasses(`maps "${name}" to ${label}.\nUse labels up to ${formatCount(LIMITS.label)}.`)
    }
    names[label] = names[label] === undefined ? name : `${names[label]}, ${name}`
  }
  return { names: Array.from(names, (name, label) => name ?? `(${label})`), labels }
}

export function warnOfNumericNames(names: string[], warn: (message: string) => void): void {
  const numbers = names.map((name) => Number(/^\D*(\d+)$/.exec(name)?.[1]))
  const samePrefix = new Set(names.map((name) => name.replace(/\d+$/, ''))).size === 1
  const at = numbers.findIndex((number, label) => number < numbers[label - 1])
  if (!samePrefix || at < 0) return
  warn(
    `The class names are numbers but sort as text, as in PyTorch: "${names[at - 1]}" is label ${at - 1} and ` +
      `"${names[at]}" is label ${at}. To number them otherwise, set "dataset.classes" to a list or a map.`,
  )
}

/** Names that differ only in Unicode form are one name. One that has a single spelling keeps it, and so its order. */
export function oneSpellingEach(found: Iterable<string>): string[] {
  const spellings = new Map<string, string>()
  for (const name of new Set(found))
    spellings.set(name.normalize(), spellings.has(name.normalize()) ? name.normalize() : name)
  return sortByCodePoint([...spellings.values()])
}

type Asker = { root: string; options: DatasetConfig }

/** Asks about classes whose names differ only in case, unless the config lists the classes. */
export function checkCase(found: Iterable<string>, context: Asker): void {
  checkTwins(found, (name) => name.normalize().toLowerCase(), 'differ only in case', context)
}

/** The same, where one split has `sea_lions` and another `sea lion`. Names that share a split are meant to differ. */
export function checkSpellings(bySplit: string[][], context: Asker): void {
  const folded = (name: string): string =>
    name
      .normalize()
      .toLowerCase()
      .replace(/[-_ ]|(?<=..)s$/g, '')
  if (bySplit.some((names) => new Set(names.map(folded)).size < names.length)) return
  checkTwins(bySplit.flat(), folded, 'are in different splits, and may be one', context)
}

function checkTwins(
  found: Iterable<string>,
  folded: (name: string) => string,
  how: string,
  { root, options }: Asker,
): void {
  if (options.classes) return
  const names = oneSpellingEach(found)
  const merged = new Map(sortByCodePoint([...new Set(names.map(folded))]).map((name, label) => [name, label]))
  if (merged.size === names.length) return
  const last = new Map(names.map((name) => [folded(name), name]))
  const twin = names.find((name) => last.get(folded(name)) !== name)!
  const offers = [
    {
      title: 'They are one class',
      dataset: { classes: Object.fromEntries(names.map((name) => [name, merged.get(folded(name))!])) },
    },
    { title: 'They are separate classes', dataset: { classes: names } },
  ]
  const cause = `the classes "${twin}" and "${last.get(folded(twin))}" ${how}`
  throw questionError(root, cause, offers, 'List the classes in "dataset.classes", or map them to labels there.')
}

/** One map for the class names found in all splits: the config's, or else the names in code point order. */
export function resolveClasses(
  found: Iterable<string>,
  pinned: DatasetConfig['classes'],
  warn: (message: string) => void,
): ClassMap {
  const spellings = sortByCodePoint([...new Set(found)])
  const { names, labels } = pinnedClasses(pinned ?? oneSpellingEach(spellings))
  if (pinned === undefined) warnOfNumericNames(names, warn)
  const byForm = new Map([...labels].map(([name, label]) => [name.normalize(), label]))
  const unknown: string[] = []
  for (const name of spellings) {
    const label = labels.get(name) ?? byForm.get(name.normalize())
    if (label === undefined) unknown.push(`"${name}"`)
    else labels.set(name, label)
  }
  if (unknown.length === 0) return { names, labels }
  throw invalidClasses(
    `lacks ${listOf(unknown)}, which the data holds.\nAdd each at the end, so that the other labels stay as they are.`,
  )
}
