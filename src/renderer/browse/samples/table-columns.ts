import type { Preview } from '../../../../engine/inspect/preview-types.js'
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

const CHARACTER_WIDTH = 7
const CELL_PADDING = 26
/** Text longer than this wraps onto several lines, and shares the room that other columns leave. */
const LONG_TEXT = 60
const WIDTHS = { image: 84, audio: 220, tensor: 300, label: 120, number: 72, text: 88, bytes: 240, json: 200, any: 160 }

function textLength(preview: Preview | undefined): number {
  return preview && 'text' in preview ? preview.text.length : 0
}

/** Sizes the columns by their kind, their name and the values of the first sample, after `start` pixels of row head. */
export function layOutTable(
  fields: BrowseField[],
  first: ReadonlyMap<string, Preview> | undefined,
  start: number,
  viewWidth: number,
): TableLayout {
  const lengths = fields.map(({ name }) => textLength(first?.get(name)))
  const widths = fields.map(({ name, kind, dtype }, at) => {
    // Later values are often longer than the first, and numbers must never be cut.
    const digits = kind !== 'number' ? 0 : dtype === 'float32' ? 10 : dtype === 'float64' && lengths[at] > 8 ? 20 : 9
    const characters = Math.min(44, Math.max(name.length + 1, lengths[at] + 3, digits))
    return Math.max(WIDTHS[kind], characters * CHARACTER_WIDTH + CELL_PADDING)
  })
  const long = lengths.map((length) => length > LONG_TEXT)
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
