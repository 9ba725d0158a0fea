import type { DatasetConfig } from '../../dataset/options.js'
import { formatCount, listOf } from '../../errors/wording.js'
import { pinnedClasses, resolveClasses } from '../classes.js'
import type { IndexContext } from '../format.js'
import { limitError } from '../../storage/limits.js'
import { cachedIndex } from '../../storage/index-cache.js'
import { castText } from './cast.js'
import type { StoredColumn, StoredRows, TableFile } from './layout.js'
import { cellError } from './table-reader.js'

type Pinned = DatasetConfig['classes']

/** One split's copy of a column. */
export interface ColumnPart {
  column: StoredColumn
  position: number
  files: TableFile[]
  openRows: () => StoredRows
}

/** What a label column holds across all splits. */
export interface FoundLabels {
  /** For each part: its stored values as text, with their class names. Null is "no label". */
  values: [string, string | null][][]
  /** The order of the classes, where the data has one of its own. */
  order?: string[]
  /** Whether the stored values are the class numbers already. */
  numbered: boolean
}

export interface LabelMap {
  classes: string[]
  /** For each part. */
  labels: [string, number | null][][]
}

const MAX_CLASSES = 1_000_000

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
    // Single letters in both cases are the classes of character datasets.
    if (other !== undefined && plain.length > 1) {
      return warn(
        `Column "${column}" has both "${other}" and "${name}" as classes. If they are one, map both to one label in "dataset.classes".`,
      )
    }
    spellings.set(plain, name)
  }
}

export async function findLabels(parts: ColumnPart[], context: IndexContext): Promise<FoundLabels> {
  const declared = parts.find(({ column }) => column.classNames)?.column.classNames
  const values: FoundLabels['values'] = []
  if (declared) {
    // Hugging Face writes -1 where a sample has no label. A split without names takes the first split's.
    const lists = parts.map(({ column }) => column.classNames ?? declared)
    const numbered = lists.every((names) => JSON.stringify(names) === JSON.stringify(declared))
    for (const names of lists)
      values.push([['-1', null], ...names.map((name, at): [string, string] => [`${at}`, name])])
    return { values, order: numbered ? declared : [...new Set(lists.flat())], numbered }
  }
  for (const part of parts) values.push((await distinctValues(part, context)).map((text) => [text, text]))
  const distinct = new Set(values.flat().map(([text]) => text))
  const { name } = parts[0].column.field
  if (!context.options.classes) warnOfLookalikes(name, distinct, context.warn)
  const numeric = parts.every(({ column }, at) => column.field.kind === 'number' || values[at].length === 0)
  const numbers = [...distinct]
  if (!numeric || numbers.some((text) => Number.isNaN(Number(text)))) return { values, numbered: false }
  numbers.sort((a, b) => Number(a) - Number(b))
  const highest = Number(numbers.at(-1) ?? -1)
  if (highest >= MAX_CLASSES || numbers.some((text) => !/^\d+$/.test(text))) {
    if (!context.options.classes) {
      context.warn(
        `Column "${name}" holds ${listOf(numbers)}, which are not all class numbers, so they are numbered from 0 in that order.`,
      )
    }
    return { values, order: numbers, numbered: false }
  }
  return { values, order: Array.from({ length: highest + 1 }, (_, label) => `${label}`), numbered: true }
}

function namesIn({ values }: FoundLabels): string[] {
  return values.flat().flatMap(([, name]) => name ?? [])
}

/** Whether a pinned list keeps the stored numbers: it is the data's own list, or gives names to bare numbers. */
function keepsNumbers({ order = [], numbered }: FoundLabels, pinned: Pinned): pinned is string[] {
  if (!numbered || !Array.isArray(pinned) || pinned.length < order.length) return false
  const bare = order.every((name, label) => name === `${label}` && !pinned.includes(name))
  return bare || order.every((name, label) => name === pinned[label])
}

export function fitsPinned(found: FoundLabels, pinned: NonNullable<Pinned>): boolean {
  if (keepsNumbers(found, pinned)) return true
  const names = new Set(Array.isArray(pinned) ? pinned : Object.keys(pinned))
  return namesIn(found).every((name) => names.has(name))
}

export function mapLabels(found: FoundLabels, pinned: Pinned, warn: IndexContext['warn']): LabelMap {
  const labelsBy = (label: (stored: string, name: string) => number): LabelMap['labels'] =>
    found.values.map((part) => part.map(([stored, name]) => [stored, name === null ? null : label(stored, name)]))
  // This comes first because a declared list may repeat a name, as ImageNet's does.
  const own = pinned ?? found.order
  if (keepsNumbers(found, own)) return { classes: own, labels: labelsBy(Number) }
  const { names, labels } =
    !pinned && found.order ? pinnedClasses(found.order) : resolveClasses(namesIn(found), pinned, warn)
  return { classes: names, labels: labelsBy((_, name) => labels.get(name)!) }
}
