import type { DatasetConfig } from '../../dataset/options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatCount, plural } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { limitError } from '../../storage/limits.js'
import { lineLimit } from '../table/budget.js'
import { quoteValue } from '../table/cast.js'
import { invalidSetting } from '../table/plan.js'
import { Cell, classifyText, isNumeric } from './csv-cell.js'
import { CsvRow, INCOMPLETE } from './csv-row.js'
import { headerQuestion, recurringCell } from './header-doubts.js'
import { unclearError } from './text-file.js'
import { longRecordError, MAX_COLUMNS } from './records.js'

export type CsvOptions = Pick<
  DatasetConfig,
  'delimiter' | 'header' | 'skipRows' | 'skipFooter' | 'missing' | 'quotes' | 'trim' | 'repeatedHeaders'
>

/** A file's bytes, and where its text starts. */
export type CsvSource = ByteSource & { start: number }

interface Position {
  offset: number
  line: number
}

interface SampledRow {
  cells: string[]
  /** The cells with their spaces and quotes. */
  written: string[]
  start: Position
  next: Position
}

export interface CsvHeader {
  delimiter: string
  /** Empty for a column with no name. */
  names: string[]
  /** Whether its writer put spaces around cells, so that those around text mean nothing. */
  padded: boolean
  /** Where the rows below the header start. */
  data: Position
  warnings: string[]
}

const DELIMITERS = ['\t', ';', ',', '|']
const SAMPLE_ROWS = 200
const MAX_TITLE_ROWS = 50

/** The first rows that are not blank. Lines before `firstLine` are passed over whatever they hold. */
async function sampleRows(
  source: CsvSource,
  delimiter: string,
  quotes: boolean,
  firstLine: number,
): Promise<SampledRow[]> {
  const [above, below] = [false, quotes].map((quoted) => new CsvRow({ delimiter, quotes: quoted }))
  for (let size = 2 ** 16; ; size *= 4) {
    const bytes = asBuffer(await source.read(0, Math.min(size, source.size)))
    const final = bytes.length === source.size
    const rows: SampledRow[] = []
    let start = { offset: source.start, line: 1 }
    let cells = 0
    while (start.offset < bytes.length && rows.length < SAMPLE_ROWS && (rows.length < 3 || cells < MAX_COLUMNS)) {
      const row = start.line < firstLine ? above : below
      const offset = row.parse(bytes, start.offset, bytes.length, final)
      if (offset === INCOMPLETE) break
      const next = { offset, line: start.line + row.lines }
      if (row === below && !row.isBlank()) {
        const written = Array.from({ length: row.count }, (_, cell) => row.written(cell))
        rows.push({ cells: written.map((_, cell) => row.text(cell).trim()), written, start, next })
        cells += row.count
      }
      start = next
    }
    if (final || rows.length >= (size < 2 ** 22 ? 2 * MAX_TITLE_ROWS : 2)) return rows
    if (size < lineLimit()) continue
    if (rows.length === 0) throw longRecordError(source.name)
    return rows
  }
}

/** The commonest number of cells above one, and the share of rows that have it. */
function usualWidth(rows: SampledRow[]): { width: number; share: number } {
  const counts = new Map<number, number>()
  for (const { cells } of rows) if (cells.length > 1) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1)
  const [[width, count] = [1, 0]] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])
  return { width, share: count / Math.max(1, rows.length) }
}

async function chooseDelimiter(source: CsvSource, quotes: boolean, firstLine: number): Promise<string> {
  const usual = /\.(tsv|tab)(\.gz|\.zstd?)?$/i.test(source.name) ? '\t' : ','
  const candidates = []
  for (const delimiter of DELIMITERS) {
    // Stray quotes are common in TSV, and swallow whole rows.
    const rows = await sampleRows(source, delimiter, quotes && delimiter !== '\t', firstLine)
    const quotedRows = delimiter === '\t' && quotes ? await sampleRows(source, delimiter, true, firstLine) : rows
    const [plain, quoted] = [rows, quotedRows].map(usualWidth)
    const { width, share } = quoted.share > plain.share ? quoted : plain
    // A header that fits settles a near tie, which one bad row could otherwise tip.
    const headed = rows[0]?.cells.length === width && width > 1
    const afterGap = rows.some(({ start }, at) => at > 0 && start.line > rows[at - 1].next.line)
    if (share >= 0.5 || (share > 0 && (headed || (afterGap && delimiter === usual)))) {
      candidates.push({ delimiter, width, score: share + (headed ? 0.1 : 0) })
    }
  }
  const [best, second] = candidates.sort((a, b) => b.score - a.score || b.width - a.width)
  if (!second || best.score > second.score || best.width > second.width || best.delimiter === '\t') {
    return best?.delimiter ?? usual
  }
  const both = [best, second].map(({ delimiter }) => JSON.stringify(delimiter)).join(' and ')
  throw unclearError(source.name, `${both} both split each row into ${best.width} cells`, 'Set "dataset.delimiter".')
}

/** The positions at which most of `rows` hold a number. */
function numericPositions(rows: SampledRow[], width: number): number[] {
  return Array.from({ length: width }, (_, at) => at).filter((at) => {
    const kinds = rows.map(({ cells }) => classifyText(cells[at] ?? '')).filter((kind) => kind > Cell.marker)
    return kinds.filter(isNumeric).length > kinds.length / 2
  })
}

/** Where the table starts, below any title. */
function firstTableRow(file: string, rows: SampledRow[], width: number): number {
  const filled = ({ cells }: SampledRow): number => cells.filter(Boolean).length
  const fullest = Math.max(...rows.map(filled))
  // pandas leaves its index column unnamed, so a header may start with an empty cell.
  const isTitle = (row: SampledRow): boolean =>
    row.cells.length < width
      ? filled(row) < Math.min(width, fullest)
      : filled(row) <= fullest / 2 && !(row.cells[0] === '' && filled(row) === fullest - 1)
  const isHeader = (at: number): boolean => {
    const { cells } = rows[at]
    const numeric = numericPositions(rows.slice(at + 1), width)
    return numeric.length > 0 && numeric.every((cell) => !isNumeric(classifyText(cells[cell] ?? '')))
  }
  const afterGap = (at: number): boolean => rows[at].start.line > rows[at - 1].next.line
  const top = rows.slice(0, MAX_TITLE_ROWS)
  const first = top.findIndex(
    (row) => !isTitle(row) && !/^(#|```)/.test(row.cells.length === width ? '' : row.cells[0]),
  )
  // Export details such as "Date:,today" can fill a narrow table's width. A blank line and a header end them.
  const isNames = (at: number): boolean => filled(rows[at]) === fullest && isHeader(at)
  const isDetails = (end: number): boolean =>
    numericPositions(rows.slice(first + 1, end), width).length === 0 || rows[first].cells[0].endsWith(':')
  const resumed = top.findIndex((_, at) => at > first && afterGap(at))
  if (first >= 0 && resumed > 0 && isNames(resumed) && isDetails(resumed)) return resumed
  if (first <= 0) return 0
  const above = rows.slice(0, first)
  const remarks = above.every(({ cells }) => /^(#|```|sep=)/.test(cells[0]))
  const oneShort = above[first - 1].cells.length === width - 1 && width > 2
  if (remarks || (!oneShort && isHeader(first))) return first
  const namesOnly = rows[first].cells.every((cell) => !isNumeric(classifyText(cell)))
  if (afterGap(first) && namesOnly) return first
  if (rows[0].cells.length >= width && !namesOnly) return 0
  throw unclearError(
    file,
    `line ${rows[0].start.line} fills ${plural(filled(rows[0]), 'cell')}, and line ${rows[first].start.line} has ${width}`,
    'Set "dataset.header" to the line that names the columns, or "dataset.delimiter" if rows are split wrongly.',
  )
}

/** Whether the first row is data, judged by the columns that hold numbers below it. */
function startsWithData(file: string, [first, ...rest]: SampledRow[]): boolean {
  const numeric = numericPositions(rest, first.cells.length)
  const cells = numeric.map((at) => first.cells[at])
  const numbers = cells.filter((cell) => isNumeric(classifyText(cell)))
  // With no numbers to go by, a name that is also a value is the only sign of data.
  const recurring = cells.some(Boolean) ? undefined : recurringCell([first, ...rest].map((row) => row.cells))
  if (recurring) throw headerQuestion(file, first.start.line, `its ${quoteValue(recurring)} recurs in its column`)
  if (numbers.length === 0 || cells.some((cell) => classifyText(cell) >= Cell.decorated)) return false
  const all = first.cells.filter((cell) => isNumeric(classifyText(cell))).map(Number)
  const counting = all.every((value, at) => value === at) && all.length === first.cells.filter(Boolean).length
  const years = all.every((value, at) => value >= 1800 && value <= 2200 && (at === 0 || value > all[at - 1]))
  if (all.length > 1 && all.every(Number.isInteger) && (counting || years)) return false
  // Wavelengths and thresholds name columns too. They rise along the row, as data seldom does.
  const rises = ({ cells }: SampledRow): boolean =>
    numeric.every((cell, at) => at === 0 || parseFloat(cells[cell]) > parseFloat(cells[numeric[at - 1]]))
  const scale = numeric.length > 2 && rises(first) && !rest.some(rises)
  if (!scale && (numbers.some((cell) => /[.,]/.test(cell)) || new Set(numbers).size < numbers.length)) return true
  throw headerQuestion(file, first.start.line, `it has numbers such as ${quoteValue(numbers[0])}`)
}

/** Works out from the first rows whatever `options` leave open. The scan then holds every row to it. */
export async function readHeader(source: CsvSource, key: string, options: CsvOptions): Promise<CsvHeader> {
  const { header, quotes = true } = options
  const head = asBuffer(await source.read(0, Math.min(source.size, 16))).toString('utf8')
  const hinted = /^\ufeff?"?sep=([\t!#-~])"?[\r\n]/.exec(head)?.[1]
  const firstLine = header || (hinted ? 2 : 1)
  const delimiter = options.delimiter ?? hinted ?? (await chooseDelimiter(source, quotes, firstLine))
  const sampled = await sampleRows(source, delimiter, quotes, firstLine)
  if (sampled.length === 0) {
    if (firstLine > 1 && header)
      throw invalidSetting('header', `is ${header}, and ${key} ends before that line.\nLower it.`)
    throw new BatchscopeError('DATASET_EMPTY', `${source.name} is empty.\nExport it again.`, { path: source.name })
  }
  if (sampled.some(({ cells }) => cells.length > MAX_COLUMNS)) {
    throw limitError(source.name, `it has more than the limit of ${formatCount(MAX_COLUMNS)} columns`)
  }
  const { width, share } = usualWidth(sampled)
  const searched = header === undefined && width > 1 && (share >= 0.5 || sampled.length < MAX_TITLE_ROWS)
  const rows = sampled.slice(searched ? firstTableRow(source.name, sampled, width) : 0)
  const [{ cells, written, start, next }] = rows
  const warnings = []
  if (rows.length < sampled.length) {
    warnings.push(
      `${key}: skipped the text above line ${start.line}, which starts ${quoteValue(sampled[0].cells.find(Boolean) ?? '')}. ` +
        'If the table starts elsewhere, set "dataset.header".',
    )
  }
  if (header === undefined ? !startsWithData(source.name, rows) : header) {
    // One stray space after a name says nothing of the cells.
    const named = written.filter((_, at) => cells[at] !== '')
    const spaced = named.filter((cell) => cell !== cell.trim()).length
    const padded =
      2 * spaced > named.length || (named.length > 1 && named.slice(1).every((cell) => cell.startsWith(' ')))
    return { delimiter, names: cells, padded, data: next, warnings }
  }
  if (header === undefined) {
    warnings.push(`${key} seems to have no header, so its columns are numbered. If it has one, set "dataset.header".`)
  }
  // With no header to go by, only one space after every delimiter is surely not an indent.
  const padded = written.length > 1 && written.slice(1).every((cell) => /^ \S/.test(cell))
  return { delimiter, names: cells.map(() => ''), padded, data: start, warnings }
}
