import type { SampleReader } from '../../dataset/description.js'
import type { RawValue } from '../../dataset/sample.js'
import { castScalar } from '../table/cast.js'
import type { StoredColumn, StoredRows, TableLayout } from '../table/layout.js'
import { tableReader } from '../table/table-reader.js'
import { MISSING_MARKERS, parseNumber, shortNumber } from './csv-cell.js'
import { CsvRow } from './csv-row.js'
import { textRows, type TextState } from './records.js'
import { repeatedTexts } from './repeated-texts.js'

type CsvState = TextState & { table: TableLayout }
type CellReader = (row: CsvRow, cell: number, trim: boolean) => RawValue

const wide = new BigInt64Array(1)
const halves = new Int32Array(wide.buffer)

/** `BigInt()` leaves compiled code, and costs as much as the rest of reading the cell. */
function bigintOf(whole: number): bigint {
  if (whole !== (whole | 0)) return BigInt(whole)
  halves[0] = whole
  halves[1] = whole >> 31
  return wide[0]
}

function cellReader({ field: { dtype }, missing = [], decimal = '.', trimmed }: StoredColumn): CellReader {
  const markers = new Set(missing)
  if (dtype === 'string') {
    const nameIn = trimmed && repeatedTexts()
    return (row, cell, trim) => {
      const text = nameIn ? nameIn(row, cell) : trim ? row.text(cell) : row.untrimmed(cell)
      return text === '' || (markers.size > 0 && (markers.has(text) || markers.has(text.trim()))) ? null : text
    }
  }
  const whole = dtype !== 'float64'
  const mark = decimal.charCodeAt(0)
  // A marker such as "-999" looks like any other number.
  const hasOwnMarkers = missing.length > MISSING_MARKERS.length
  return (row, cell) => {
    if (row.isEmpty(cell)) return null
    const short = hasOwnMarkers ? undefined : shortNumber(row.bytes, row.starts[cell], row.ends[cell], mark)
    if (short !== undefined) return whole ? bigintOf(short) : short
    const written = row.text(cell)
    const text = written.trim()
    if (text === '' || markers.has(text) || markers.has(written)) return null
    if (dtype === 'bool') return text.toLowerCase() === 'true'
    const number = parseNumber(text, decimal, whole)
    // Zero-padded digits are not measured while indexing.
    return whole ? castScalar(number, dtype as 'int64' | 'uint64') : number
  }
}

export function openRows(state: CsvState): StoredRows {
  const { columns, files } = state.table
  const readers = columns.map(cellReader)
  const layouts: { row: CsvRow; cells: number[]; trim: boolean }[] = []
  const layoutOf = (file: number): (typeof layouts)[number] => {
    const dialect = files[file].dialect!
    const positions = new Map(dialect.names.map((name, cell) => [name, cell]))
    return {
      row: new CsvRow(dialect),
      trim: dialect.trim,
      cells: columns.map(({ field }) => positions.get(field.name)!),
    }
  }
  return textRows(state, (bytes, start, end, file, wanted) => {
    const { row, cells, trim } = (layouts[file] ??= layoutOf(file))
    let needed = 0
    for (const column of wanted) needed = Math.max(needed, cells[column] + 1)
    row.parse(bytes, start, end, true, needed)
    const values = new Array<RawValue>(wanted.length)
    for (let at = 0; at < wanted.length; at++) {
      const cell = cells[wanted[at]]
      values[at] = cell < row.count ? readers[wanted[at]](row, cell, trim) : null
    }
    return values
  })
}

export function createReader(state: CsvState): SampleReader {
  return tableReader(state.table, openRows(state))
}
