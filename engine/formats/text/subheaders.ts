import type { BatchscopeError } from '../../errors/errors.js'
import { questionError } from '../question.js'
import { Cell, classifyText, isNumeric } from './csv-cell.js'

export interface EdgeRow {
  line: number
  cells: string[]
}

/** A table's first rows, in which listed missing values are empty, and what its columns hold in all. */
export interface TableTop {
  names: string[]
  rows: EdgeRow[]
  /** For each column, by kind of cell. */
  counts: number[][]
}

const MOST_SUBHEADERS = 3
/** What people type for a missing value. A longer run of dashes underlines a header. */
const NO_VALUE = /^([-–—?.*_]{1,2}|\?+|n[./]?[ad]\.?|nan|null|nil|none|unknown|missing|#.+[!?])$/i
const BRACKETED = /^[([][^\d\s()[\]][^()[\]]{0,15}[)\]]$/
/** Codes and amounts, such as `X`, `A12`, `<5` and `12 kg`, which do stand among numbers. */
const VALUE = /^([A-Z][A-Z\d]?|[A-Z]*[-#]?\d+|[-+(<>≤≥~$€£¥ ]*\d.*)$/

const isText = (kind: number): boolean => kind >= Cell.decorated
const isWord = (cell = ''): boolean => isText(classifyText(cell)) && !NO_VALUE.test(cell)
const isNumber = (cell: string): boolean => isNumeric(classifyText(cell))
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')

/** How many rows to keep for `checkSubheaders`. */
export function topRowCount(width: number): number {
  return Math.max(2 * MOST_SUBHEADERS, Math.min(200, Math.floor(50_000 / width)))
}

function countOf(counts: number[], test: (kind: number) => boolean): number {
  return counts.reduce((sum, cells, kind) => sum + (test(kind) ? cells : 0), 0)
}

/** How many numbers a column has, or 0 unless it holds only those below its first `depth` rows. */
function numbersBelow({ rows, counts }: TableTop, at: number, depth: number): number {
  const cells = rows.map((row) => row.cells[at] ?? '')
  if (counts[at][Cell.padded] > 0 || cells.slice(depth).some(isWord)) return 0
  const numbers = countOf(counts[at], isNumeric)
  const textFurtherDown = countOf(counts[at], isText) - cells.map(classifyText).filter(isText).length
  return textFurtherDown < numbers ? numbers : 0
}

/** Whether a row among the first `depth` describes the columns, and is no sample. */
function describesColumns(top: TableTop, { cells }: EdgeRow, depth: number): boolean {
  const words = [...cells.keys()].filter((at) => isWord(cells[at]))
  const overNumbers = words.filter((at) => numbersBelow(top, at, depth) > 0)
  const names = overNumbers.filter((at) => !VALUE.test(cells[at]))
  const isUnit = (at: number): boolean =>
    BRACKETED.test(cells[at]) && !top.rows.slice(depth).some((row) => /^[([]/.test(row.cells[at] ?? ''))
  if (overNumbers.some(isUnit) || names.length > 1) return true
  // As in `,2020,cm`: every sample has a name or an id, and this row has none.
  if (names.length > 0 && !cells[0] && top.rows.slice(depth).every((row) => row.cells[0])) return true
  if (cells.some(isNumber)) return false
  if (overNumbers.length > 1) return true
  // One column is weak evidence. It takes a name above several numbers, or a row that says nothing else.
  if (overNumbers.length === 1) {
    const [at] = overNumbers
    const fractions = [Cell.pointFraction, Cell.commaFraction, Cell.commaOrList].some((kind) => top.counts[at][kind])
    if (names.length > 0 ? numbersBelow(top, at, depth) > depth : fractions && !/\d/.test(cells[at])) return true
    if (words.length === 1 && cells.length > 1 && !/\d/.test(cells[at])) return true
  }
  const echoesName = (at: number): boolean => letters(cells[at]) !== '' && letters(cells[at]) === letters(top.names[at])
  // The header itself, letter for letter, is for "repeatedHeaders" to settle.
  const isRepeat = words.every((at) => cells[at] === top.names[at])
  return words.length > 1 && !isRepeat && words.every((at) => isUnit(at) || echoesName(at))
}

function subheaderQuestion(file: string, rows: EdgeRow[]): BatchscopeError {
  const [first, last] = [rows[0].line, rows.at(-1)!.line]
  const [lines, look, are, them] =
    first === last ? [`line ${first}`, 'looks', 'is', 'it'] : [`lines ${first} to ${last}`, 'look', 'are', 'them']
  return questionError(
    file,
    `${lines} ${look} like a second header or a row of units, and not like the rows below`,
    [
      { title: `Leave out ${lines}`, dataset: { skipRows: rows.length } },
      { title: `Line ${first} names the columns`, dataset: { header: first } },
      { title: `L${lines.slice(1)} ${are} data`, dataset: { skipRows: 0 } },
    ],
    `Set "dataset.skipRows" to ${rows.length} to leave ${them} out or 0 to keep ${them}, ` +
      `or "dataset.header" to ${first} if that line names the columns.`,
  )
}

/** Further headers and rows of units would otherwise pass for samples, and turn their columns into text. */
export function checkSubheaders(file: string, top: TableTop): void {
  for (let depth = Math.min(MOST_SUBHEADERS, top.rows.length - 1); depth > 0; depth--) {
    const rows = top.rows.slice(0, depth)
    if (rows.every((row) => describesColumns(top, row, depth))) throw subheaderQuestion(file, rows)
  }
}
