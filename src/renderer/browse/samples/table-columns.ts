import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import type { BrowseField } from '../fields.js'

export interface Column {
  field: BrowseField
  left: number
  width: number
}

export interface TableLayout {
  columns: Column[]
  width: number
  rowHeight: number
}

const LETTER_WIDTH = 7
const DIGIT_WIDTH = 8
const SWATCH_WIDTH = 14
const CELL_PADDING = 26
/** Text this long wraps onto several lines, and shares the room that other columns leave. */
const LONG_TEXT = 60
const WIDTHS = { image: 84, audio: 220, tensor: 300, label: 96, number: 80, text: 88, bytes: 240, json: 200, any: 160 }

/** The longest text seen so far in each field. */
export type TextLengths = ReadonlyMap<string, number>

/** Takes in a row that has loaded. Gives back the same map unless a column has to grow. */
export function withRow(lengths: TextLengths, values: ReadonlyMap<string, Preview>): TextLengths {
  const longer = [...values].flatMap(([name, value]) => {
    const length = 'text' in value ? Math.min(LONG_TEXT, value.text.length) : 0
    return length > (lengths.get(name) ?? 0) ? [[name, length] as const] : []
  })
  return longer.length > 0 ? new Map([...lengths, ...longer]) : lengths
}

/** Sizes the columns by their kind, their name and their values, after `start` pixels of row head. */
export function layOutTable(
  fields: BrowseField[],
  lengths: TextLengths,
  start: number,
  viewWidth: number,
): TableLayout {
  const long = fields.map(({ name }) => lengths.get(name) === LONG_TEXT)
  const widths = fields.map(({ name, kind, spells }, at) => {
    const characters = long[at] ? 30 : Math.min(44, lengths.get(name) ?? 0)
    const content = characters * (kind === 'number' || spells ? DIGIT_WIDTH : LETTER_WIDTH)
    const header = Math.min(32, name.length + 1) * LETTER_WIDTH
    return Math.max(WIDTHS[kind], Math.max(content, header) + CELL_PADDING + (kind === 'label' ? SWATCH_WIDTH : 0))
  })
  const growing = long.includes(true) ? long : long.map(() => true)
  const spare = Math.max(0, viewWidth - start - widths.reduce((sum, width) => sum + width, 0))
  const share = Math.floor(spare / growing.filter(Boolean).length)
  let left = start
  const columns = fields.map((field, at) => {
    const column = { field, left, width: widths[at] + (growing[at] ? share : 0) }
    left += column.width
    return column
  })
  const hasMedia = fields.some(({ kind }) => kind === 'image' || kind === 'audio')
  return { columns, width: Math.max(left, viewWidth), rowHeight: long.includes(true) ? 66 : hasMedia ? 52 : 30 }
}

/** Columns are loaded and rendered this many at a time, so that a table may have thousands. */
export const COLUMN_BLOCK = 16

/** The first column of the blocks in sight, and the one after their last. */
export function blocksInSight(columns: Column[], scrollLeft: number, viewWidth: number): [number, number] {
  const first = columns.findLastIndex(({ left }) => left <= scrollLeft)
  const last = columns.findLastIndex(({ left }) => left < scrollLeft + viewWidth)
  const blockStart = (column: number): number => Math.floor(Math.max(0, column) / COLUMN_BLOCK) * COLUMN_BLOCK
  return [blockStart(first), blockStart(last) + COLUMN_BLOCK]
}
