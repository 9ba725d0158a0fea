import type { DatasetConfig } from '../../dataset/options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatCount, listOf } from '../../errors/wording.js'
import { checkCase, oneSpellingEach, pinnedClasses, resolveClasses, warnOfNumericNames } from '../classes.js'
import type { IndexContext } from '../format.js'
import { limitError } from '../../storage/limits.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { castText } from './cast.js'
import type { StoredColumn, StoredRows, TableFile } from './layout.js'
import { cellError } from './table-reader.js'

type Pinned = DatasetConfig['classes']

/** One split's copy of a column. */
export interface ColumnPart {
  split: string
  column: StoredColumn
  position: number
  files: TableFile[]
  openRows: () => StoredRows
}

/** What a label column holds across all splits. */
export interface FoundLabels {
  /** For each part: its stored values as text, with their class names. Null is "no label". */
  values: [string, string | null][][]
  /** The classes, unless the config lists them. */
  order: string[]
  /** Whether the stored values are the class numbers already. */
  numbered: boolean
}

export interface LabelMap {
  classes: string[]
  /** For each part. */
  labels: [string, number | null][][]
}

const MAX_CLASSES = 1_000_000
/** What Hugging Face and many others write where a sample has no label. */
const NO_LABEL = '-1'
/** What a test split holds in place of a class's name. */
const STAND_IN = /^(\P{L}*|unknown|unlabell?ed|none|null|n\/?a|test|tbd)$/iu

async function distinctValues(part: ColumnPart, { report }: IndexContext): Promise<string[]> {
  const { column, position, files } = part
  const { name } = column.field
  const scan = async (): Promise<string[]> => {
    const rows = part.openRows()
    const found = new Set<string>()
    const selection = [position]
    try {
      for (const [file, { path, rows: total }] of files.entries()) {
        for (let row = 0; row < total; row++) {
          if (row % 65_536 === 0) report({ label: `Finding the classes of "${name}"`, done: row, total })
          const read = rows.read(file, row, selection)
          const [value] = Array.isArray(read) ? read : await read
          try {
            if (value !== null) found.add(castText(value))
          } catch (error) {
            throw cellError(error, path, row, name)
          }
          if (found.size <= MAX_CLASSES) continue
          const cause = `column "${name}" has more than the limit of ${formatCount(MAX_CLASSES)} classes`
          throw limitError(path, cause, 'Give it another type than "label" in "dataset.types".')
        }
      }
    } finally {
      rows.close()
    }
    return [...found]
  }
  const reading = files.map(({ rows, encoding, dialect }) => [rows, encoding, dialect])
  return cachedIndex({ kind: 'table-classes-1', files, options: [column, reading] }, scan)
}

function warnOfLookalikes(column: string, names: Iterable<string>, warn: IndexContext['warn']): void {
  const spellings = new Map<string, string>()
  for (const name of names) {
    const plain = name.normalize('NFKC').toLowerCase().trim().replace(/\.$/, '')
    const other = spellings.get(plain)
    if (other !== undefined && plain.length > 1) {
      return warn(
        `Column "${column}" has both "${other}" and "${name}" as classes. If they are one, map both to one label in "dataset.classes".`,
      )
    }
    spellings.set(plain, name)
  }
}

function isClassNumber(text: string): boolean {
  return /^(0|[1-9]\d*)(\.0*)?$/.test(text) && Number(text) < MAX_CLASSES
}

function byNumber(texts: string[]): string[] {
  return texts.toSorted((a, b) => Number(a) - Number(b))
}

function namesOf(pinned: Pinned = []): Set<string> {
  return new Set(Array.isArray(pinned) ? pinned : Object.keys(pinned))
}

function unclearClasses({ column }: ColumnPart, cause: string, fix: string): BatchscopeError {
  const { name } = column.field
  const message = `Cannot number the classes of column "${name}": ${cause}.\n${fix}`
  return new BatchscopeError('FORMAT_AMBIGUOUS', message, { field: name })
}

/** A split without names takes the first split's. */
function declaredLabels(parts: ColumnPart[], declared: string[]): FoundLabels {
  const lists = parts.map(({ column }) => column.classNames ?? declared)
  const numbered = lists.every((names) => JSON.stringify(names) === JSON.stringify(declared))
  const values = lists.map((names): FoundLabels['values'][number] => [
    [NO_LABEL, null],
    ...names.map((name, at): [string, string] => [`${at}`, name]),
  ])
  return { values, order: numbered ? declared : [...new Set(lists.flat())], numbered }
}

/** The values that stand for no label: -1 beyond the first split, or the one negative among class numbers. */
function placeholders(part: ColumnPart, own: string[], others: string[], pinned: Pinned): string[] {
  const isNegative = (text: string): boolean => /^-\d+$/.test(text)
  const odd = own.filter((text) => !isClassNumber(text))
  if (odd.length === 0) return others.filter(isNegative)
  // -1 and 1 are the usual pair of binary classes.
  if (odd.length > 1 || !isNegative(odd[0]) || byNumber(own).join() === '-1,1') {
    return others.filter((text) => text === NO_LABEL)
  }
  if (pinned) return [...odd, ...others.filter(isNegative)]
  throw unclearClasses(
    part,
    `split "${part.split}" holds ${listOf(byNumber(own))}, and ${odd[0]} could be a class or a missing label`,
    `List the classes in "dataset.classes": with "${odd[0]}" if it is one, and without if it means no label.`,
  )
}

/** Named classes sort together, as class folders do. No number or stand-in of a later split changes the first's labels. */
export async function findLabels(parts: ColumnPart[], pinned: Pinned, context: IndexContext): Promise<FoundLabels> {
  const declared = parts.find(({ column }) => column.classNames)?.column.classNames
  if (declared) return declaredLabels(parts, declared)
  const stored: string[][] = []
  for (const part of parts) stored.push(await distinctValues(part, context))
  const first = Math.max(
    0,
    stored.findIndex(({ length }) => length > 0),
  )
  const [part, inFirst, listed] = [parts[first], new Set(stored[first]), namesOf(pinned)]
  const { name, kind } = part.column.field
  const beyond = [...new Set(stored.flat())].filter((text) => !inFirst.has(text))
  const unlabelled = new Set(placeholders(part, stored[first], beyond, pinned).filter((text) => !listed.has(text)))
  // Names that differ only in Unicode form are one name. A pinned list is matched to either form later.
  const spellings = new Map(oneSpellingEach(stored.flat()).map((text) => [text.normalize(), text]))
  const nameOf = (text: string): string => (pinned ? text : spellings.get(text.normalize())!)
  const values = stored.map((texts) =>
    texts.map((text): [string, string | null] => [text, unlabelled.has(text) ? null : nameOf(text)]),
  )
  const [own, others] = [stored[first], beyond].map((texts) => texts.filter((text) => !unlabelled.has(text)))
  const numeric = kind !== 'text' && own.every((text) => !Number.isNaN(Number(text)))
  const stray = own.every(isClassNumber) ? others.find((text) => !isClassNumber(text)) : undefined
  if (stray !== undefined && !pinned) {
    const { split } = parts[stored.findIndex((texts) => texts.includes(stray))]
    throw unclearClasses(
      part,
      `split "${part.split}" holds class numbers, and split "${split}" holds ${JSON.stringify(stray)}`,
      'Mend it, list it in "dataset.missing", or list every class in "dataset.classes".',
    )
  }
  if (numeric && stray === undefined && own.every(isClassNumber)) {
    const length = [...own, ...others].reduce((most, text) => Math.max(most, Number(text) + 1), 0)
    return { values, order: Array.from({ length }, (_, label) => `${label}`), numbered: true }
  }
  const last = others.filter((text) => numeric || STAND_IN.test(text))
  const leading = [...own, ...others.filter((text) => !numeric && !STAND_IN.test(text))]
  const sorted = [leading, last].flatMap((texts) => (numeric ? byNumber(texts) : sortByCodePoint(texts.map(nameOf))))
  const order = [...new Set(sorted)]
  if (!pinned) {
    // Single letters in both cases are the classes of character datasets.
    const words = order.filter(({ length }) => length > 1)
    if (new Set(words.map((word) => word.toLowerCase())).size < words.length) checkCase(order, context)
    warnOfLookalikes(name, new Set([...inFirst, ...beyond].map(nameOf)), context.warn)
    if (numeric)
      context.warn(
        `Column "${name}" holds ${listOf(order)}, which are not all class numbers, so they are numbered from 0 in that order.`,
      )
    else warnOfNumericNames(order.slice(0, leading.length), context.warn)
    if (last.length > 0)
      context.warn(
        `Split "${part.split}" has no sample of ${listOf(last)} in column "${name}", so those classes come last.`,
      )
  }
  return { values, order, numbered: false }
}

function namesIn({ values }: FoundLabels): string[] {
  return values.flat().flatMap(([, name]) => name ?? [])
}

/** Whether a pinned list keeps the stored numbers: it is the data's own list, or gives names to bare numbers. */
function keepsNumbers({ order, numbered }: FoundLabels, pinned: Pinned): pinned is string[] {
  if (!numbered || !Array.isArray(pinned) || pinned.length < order.length) return false
  const bare = order.every((name, label) => name === `${label}` && !pinned.includes(name))
  return bare || order.every((name, label) => name === pinned[label])
}

export function fitsPinned(found: FoundLabels, pinned: NonNullable<Pinned>): boolean {
  if (keepsNumbers(found, pinned)) return true
  const names = namesOf(pinned)
  return namesIn(found).every((name) => names.has(name))
}

export function mapLabels(found: FoundLabels, pinned: Pinned, warn: IndexContext['warn']): LabelMap {
  const labelsBy = (label: (stored: string, name: string) => number): LabelMap['labels'] =>
    found.values.map((part) => part.map(([stored, name]) => [stored, name === null ? null : label(stored, name)]))
  // This comes first because a declared list may repeat a name, as ImageNet's does.
  const own = pinned ?? found.order
  if (keepsNumbers(found, own)) return { classes: own, labels: labelsBy(Number) }
  const { names, labels } = pinned ? resolveClasses(namesIn(found), pinned, warn) : pinnedClasses(found.order)
  return { classes: names, labels: labelsBy((_, name) => labels.get(name)!) }
}
