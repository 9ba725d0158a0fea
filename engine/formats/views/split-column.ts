import type { DatasetConfig } from '../../dataset/options.js'
import type { RawSample } from '../../dataset/sample.js'
import type { SplitBy } from '../../dataset/split-options.js'
import { readFields } from '../../dataset/read-fields.js'
import { openReader } from '../../dataset/description.js'
import { mentionIn } from '../folder/names.js'
import { questionError } from '../question.js'
import type { Source } from '../source.js'
import { DEFAULT_SPLIT, splitNamed } from '../splits.js'

const SPLIT_COLUMN = /^(data[-_ ]?)?(split|set|subset|usage|partition|phase|stage)$/i
/** As fastai and CUB mark their rows. */
const FLAG_COLUMN = /^is[-_ ]?(val(?:id(?:ation)?)?|test|train(?:ing)?)/i
const ROWS_SEEN = 33

function namesSplit(cell: string): boolean {
  return Boolean(splitNamed(cell)) || /^(public|private)?[-_ ]?$/i.test(mentionIn(cell)?.rest ?? '?')
}

function splitByColumn(field: string, cells: string[]): SplitBy | undefined {
  if (cells.length === 0) return undefined
  if (cells.every(namesSplit)) return { field }
  const flag = FLAG_COLUMN.exec(field)?.[1]
  if (!flag || !cells.every((cell) => /^(true|false|0|1)$/i.test(cell))) return undefined
  const split = splitNamed(flag)!
  const [no, yes] = /\d/.test(cells[0]) ? ['0', '1'] : ['false', 'true']
  return { field, splits: split === DEFAULT_SPLIT ? { test: no } : { [split]: yes } }
}

/** The setting that divides these rows, where one of `columns` gives each its split. */
export function splitByAmong(rows: RawSample[], columns: string[]): SplitBy | undefined {
  const cellsOf = (column: string): string[] => rows.flatMap((row) => (row[column] as string | null) ?? [])
  return columns.map((column) => splitByColumn(column, cellsOf(column))).find(Boolean)
}

/** Stops where a column says that some rows of the only split are not for training. */
export async function checkSplitColumn({ root, splits }: Source, options: DatasetConfig): Promise<void> {
  const { [DEFAULT_SPLIT]: train, ...others } = splits
  if (!train?.length || Object.keys(others).length > 0 || (options.splitBy ?? options.files ?? options.fields)) return
  const column = train.fields.find(({ name, kind }) => kind === 'text' && SPLIT_COLUMN.test(name))?.name
  if (column === undefined) return
  const reader = await openReader(train)
  const cells = new Set<string>()
  try {
    // Blocks are costly to open, and sorted data has its test rows at one end.
    const count = train.blocks && train.blocks.length > 1 ? 3 : ROWS_SEEN
    const spread = Array.from({ length: count }, (_, at) => Math.round((at * (train.length - 1)) / (count - 1)))
    const first = Array.from({ length: Math.min(ROWS_SEEN, train.length) }, (_, at) => at)
    for (const index of [...first, ...spread]) {
      const [value] = await readFields(reader, index, [column])
      if (typeof value === 'string') cells.add(value.trim())
    }
  } finally {
    reader.close?.()
  }
  const splitBy = splitByColumn(column, [...cells])
  if (!splitBy || new Set([...cells].map((cell) => mentionIn(cell)!.split)).size < 2) return
  const offers = [
    { title: `Split by "${column}"`, dataset: { splitBy } },
    { title: 'They are all for training', dataset: { fields: train.fields.map(({ name }) => name) } },
  ]
  const cause = `its column "${column}" sets rows apart from train, and they would be trained on`
  throw questionError(root, cause, offers, 'Set "dataset.splitBy". To train on them all, list "dataset.fields".')
}
