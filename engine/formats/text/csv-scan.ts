import { BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import { plural } from '../../errors/wording.js'
import { corruptError } from '../../storage/data-errors.js'
import type { IndexContext } from '../format.js'
import { questionError } from '../question.js'
import { quoteValue } from '../table/cast.js'
import type { CsvDialect } from '../table/layout.js'
import { missingIn, uniqueNames } from '../table/plan.js'
import { Cell, CELL_KINDS, classifyBytes, classifyText, classifyWord, isNumeric, type CellKind } from './csv-cell.js'
import { readHeader, type CsvHeader, type CsvOptions, type CsvSource } from './csv-header.js'
import { CsvRow, INCOMPLETE } from './csv-row.js'
import { headerMatcher, repeatedHeaderQuestion } from './header-doubts.js'
import { checkSubheaders, topRowCount, type EdgeRow } from './subheaders.js'
import { unclearError } from './text-file.js'
import { OffsetList, scanRecords, type RowOffsets } from './records.js'

/** What a column holds, by kind of cell. */
export interface CellTally {
  counts: number[]
  /** The first cell of each kind, as in `"abc" on line 7 of a.csv`. */
  examples: (string | undefined)[]
}

export interface CsvIndex {
  dialect: CsvDialect
  offsets: RowOffsets
  /** For each of the dialect's names. */
  tallies: CellTally[]
  warnings: string[]
}

type Report = IndexContext['report']

/** Past this many cells of plain text a column is text for good. */
const SETTLED_TEXT = 1000
const TOTALS = /^((grand )?totals?|sum|summe|gesamt):?$/i

async function walkRows(
  source: CsvSource,
  row: CsvRow,
  { data }: CsvHeader,
  end: number,
  report: Report,
  visit: (offset: number, line: number, length: number) => void,
): Promise<void> {
  let { line } = data
  await scanRecords(source, [data.offset, end], report, (bytes, offset, final) => {
    let at = 0
    while (at < bytes.length) {
      const next = row.parse(bytes, at, bytes.length, final)
      if (next === INCOMPLETE) break
      if (!row.isBlank()) visit(offset + at, line, next - at)
      line += row.lines
      at = next
    }
    return at
  })
}

function checkRow(file: string, row: CsvRow, width: number, line: number): void {
  if (row.fault) {
    const fix =
      'Double each quote inside a quoted cell, or set "dataset.quotes" to false if quotes are plain text here.'
    throw corruptError(file, `the row on line ${line} has ${row.fault}`, fix)
  }
  for (let cell = width; cell < row.count; cell++) {
    if (row.isEmpty(cell)) continue
    const fix = 'Put quotes around cells that hold the delimiter, or set "dataset.delimiter" or "dataset.header".'
    throw corruptError(file, `line ${line} has ${plural(row.count, 'cell')}, and the header has ${width}`, fix)
  }
}

/** A row of totals would otherwise pass for a sample. */
function checkLastRow(file: string, last: EdgeRow): void {
  const [title = '', ...rest] = last.cells.filter(Boolean)
  const sums = rest.length > 0 && rest.every((cell) => isNumeric(classifyText(cell)))
  if (TOTALS.test(title) && sums) {
    const cause = `its last row, on line ${last.line}, starts with ${quoteValue(title)} like a row of totals`
    const offers = [
      { title: 'Leave out the last row', dataset: { skipFooter: 1 } },
      { title: 'The last row is data', dataset: { skipFooter: 0 } },
    ]
    throw questionError(file, cause, offers, 'Set "dataset.skipFooter" to 1 to leave it out, or 0 to keep it.')
  }
}

function numberedNames({ names }: CsvHeader): string[] {
  return names.map((name, at) => name || `column_${at + 1}`)
}

/** An unnamed column is numbered, or dropped when it is empty too. */
function columnNames(header: CsvHeader, tallies: CellTally[], warnings: string[]): (string | null)[] {
  const { names } = header
  const unique = uniqueNames(numberedNames(header), (warning) => warnings.push(warning))
  return unique.map((name, at) => (names[at] || tallies[at].counts.slice(1).some(Boolean) ? name : null))
}

async function scan(
  source: CsvSource,
  key: string,
  options: CsvOptions,
  report: Report,
  inspect?: (row: CsvRow) => void,
): Promise<CsvIndex> {
  const header = await readHeader(source, key, options)
  const { quotes = true, trim = header.padded, skipFooter = 0, skipRows = 0 } = options
  const { delimiter, warnings } = header
  const width = header.names.length
  const required = header.names.findLastIndex(Boolean) + 1 || width
  const row = new CsvRow({ delimiter, quotes })
  const footer: number[] = []
  if (skipFooter > 0) {
    await walkRows(source, row, header, source.size, report, (offset) => {
      if (footer.push(offset) > skipFooter) footer.shift()
    })
  }
  const end = footer[0] ?? source.size
  const missing = uniqueNames(numberedNames(header)).map((name) => new Set(missingIn(options, name)))
  const longestMissing = missing.map((own) => Math.max(-1, ...[...own].map((text) => Buffer.byteLength(text) + 2)))
  const repeatsHeader = headerMatcher(options.repeatedHeaders === 'keep' ? [] : header.names)
  let skippedHeader: string[] | undefined
  const tallies = header.names.map((): CellTally => ({ counts: new Array<number>(CELL_KINDS).fill(0), examples: [] }))
  const classify = (cell: number, settled: boolean): CellKind => {
    const start = row.starts[cell]
    const stop = row.ends[cell]
    if (stop - start <= longestMissing[cell] && missing[cell].has(row.text(cell))) return Cell.empty
    if (settled) return classifyWord(row.bytes, start, stop)
    return classifyBytes(row.bytes, start, stop) ?? classifyText(row.text(cell))
  }
  const offsets = new OffsetList(source)
  const cellsOfRow = (): string[] => Array.from({ length: Math.min(width, row.count) }, (_, cell) => row.text(cell))
  const top: EdgeRow[] = []
  const topRows = options.skipRows === undefined ? topRowCount(width) : 0
  let last = { offset: 0, length: 0, line: 0 }
  let toSkip = skipRows
  let dataLine = header.data.line
  await walkRows(source, row, header, end, report, (offset, line, length) => {
    if (toSkip-- > 0) return void (dataLine = line + row.lines)
    if (repeatsHeader(row)) {
      if (!options.repeatedHeaders) throw repeatedHeaderQuestion(source.name, line)
      return void (skippedHeader = header.names.slice(0, required))
    }
    checkRow(source.name, row, width, line)
    inspect?.(row)
    if (row.count < required) {
      const fix =
        'Mend the line. Set "dataset.skipFooter" for notes below the table, and "dataset.header" for a title above it.'
      throw corruptError(source.name, `line ${line} has ${plural(row.count, 'cell')}, and the header has ${width}`, fix)
    }
    if (delimiter === '\t' && row.lines > 1 && options.quotes === undefined) checkJoinedRows(source.name, row, line)
    for (let cell = 0; cell < width; cell++) {
      const { counts, examples } = tallies[cell]
      const kind = cell < row.count ? classify(cell, counts[Cell.text] > SETTLED_TEXT) : Cell.empty
      if (counts[kind]++ === 0 && kind !== Cell.empty)
        examples[kind] = `${quoteValue(row.text(cell))} on line ${line} of ${key}`
    }
    if (top.length < topRows)
      top.push({ line, cells: cellsOfRow().map((cell, at) => (missing[at].has(cell) ? '' : cell.trim())) })
    last = { offset, length, line }
    offsets.push(offset)
  })
  const dialect = {
    delimiter,
    quotes,
    trim,
    dataLine,
    skipFooter,
    skippedHeader,
    names: columnNames(header, tallies, warnings),
  }
  checkSubheaders(source.name, { names: header.names, rows: top, counts: tallies.map(({ counts }) => counts) })
  if (options.skipFooter === undefined && offsets.length > 1) {
    row.parse(Buffer.from(await source.read(last.offset, last.length)), 0, last.length, true)
    checkLastRow(source.name, { line: last.line, cells: cellsOfRow() })
  }
  return { dialect, offsets: offsets.finish(end), tallies, warnings }
}

/** In TSV, two stray quotes can join whole rows into one cell and still leave the right number of cells. */
function checkJoinedRows(file: string, row: CsvRow, line: number): void {
  for (let cell = 0; cell < row.count && row.count > 1; cell++) {
    const parts = row.text(cell).split('\t')
    if (parts.length < row.count || !parts.some((part) => part.includes('\n'))) continue
    const cause = `the quoted cell on line ${line} holds tabs and line breaks, like rows joined by stray quotes`
    throw unclearError(file, cause, 'Set "dataset.quotes" to false if quotes are plain text here, or else to true.')
  }
}

function unlessMachineFault(error: unknown): undefined {
  if (toBatchscopeError(error).code === 'MACHINE_FAULT') throw error
}

/** Finds every row of a UTF-8 file, and tallies every cell. */
export async function scanCsv(source: CsvSource, key: string, options: CsvOptions, report: Report): Promise<CsvIndex> {
  try {
    return await scan(source, key, options, report)
  } catch (error) {
    const { code } = error instanceof BatchscopeError ? error : { code: undefined }
    if (options.quotes !== undefined || (code !== 'DATA_CORRUPT' && code !== 'LIMIT_EXCEEDED')) throw error
    // TSV is often written with no quoting at all, so a cell may simply start with a quote.
    const plain = { ...options, quotes: false }
    const header = await readHeader(source, key, plain).catch(unlessMachineFault)
    if (header?.delimiter !== '\t' || header.names.some((name) => /^".*"$/.test(name))) throw error
    // A quote that is doubled inside quotes shows a writer that does quote, so the file is damaged after all.
    const refuseEscapes = (row: CsvRow): void => {
      for (let cell = 0; cell < row.count; cell++) if (/^".*"".*"$/.test(row.text(cell))) throw error
    }
    const index = await scan(source, key, plain, report, refuseEscapes).catch(unlessMachineFault)
    if (!index) throw error
    index.warnings.push(
      `${key} has quotes that do not pair up, so all are read as text, as with "dataset.quotes": false.`,
    )
    return index
  }
}
