import { parseFloatText } from '../table/cast.js'
import type { DecimalMark } from '../table/layout.js'

/** What one cell could be. A column's type follows from how many of each it has. */
export const Cell = {
  empty: 0,
  /** `NA`, `null` and the like: missing among numbers, and text among text. */
  marker: 1,
  bool: 2,
  whole: 3,
  negative: 4,
  /** Integers that float64 would round, by what holds them. */
  wide: 5,
  wideNegative: 6,
  unsigned: 7,
  huge: 8,
  /** `007`: reading it as a number would lose something. */
  padded: 9,
  paddedFraction: 10,
  /** `1e5` and `inf`, which show no decimal mark. */
  float: 11,
  /** `1.5` and `1,234.5`, then `1,234,567`. */
  pointFraction: 12,
  pointWhole: 13,
  /** `1,05` and `1.234,5`, then `1.234.567`. */
  commaFraction: 14,
  commaWhole: 15,
  /** `1,5`, which could as well be two ids. */
  commaOrList: 16,
  /** `1.234` and `1,234`, which are a fraction under one mark and thousands under the other. */
  pointOrThousands: 17,
  commaOrThousands: 18,
  /** `12 kg`, `$5`, `(3.75)`. */
  decorated: 19,
  text: 20,
} as const

export type CellKind = (typeof Cell)[keyof typeof Cell]
export const CELL_KINDS = Cell.text + 1

/** What pyarrow and pandas take for a missing number. */
export const MISSING_MARKERS: readonly string[] =
  'NA|N/A|n/a|NaN|nan|-NaN|-nan|NULL|null|None|<NA>|#N/A|#N/A N/A|#NA|1.#IND|-1.#IND|1.#QNAN|-1.#QNAN'.split('|')

const MARKERS = new Set(MISSING_MARKERS)
const MARKER_STARTS = [...Buffer.from('Nn#<')]
const LONGEST_MARKER = 8
const [MINUS, POINT, COMMA, ZERO] = Buffer.from('-.,0')
const LONGEST_NUMBER = 400
/** An ordinary space counts only before a fraction, since `555 123 456` is more often a phone number. */
const SPACED = /^[-+]?[1-9]\d{0,2}(?:(?:[\u00a0\u202f\u2009]\d{3})+(?:[.,]\d+)?|(?: \d{3})+[.,]\d+)$/
const DECORATED = /^[-+(]?[$€£¥]?\s?[-+]?\d[\d.,]*(\s?[%$€£¥°)-]|\s[\p{L}°µ/]{1,5}|kg|g|cm|mm|km|ms)?$/u
const SHAPES: [RegExp, CellKind][] = [
  [/^[-+]?0\d+$|^\+\d{7,}$/, Cell.padded],
  [/^[-+]?0\d+\.\d+$/, Cell.paddedFraction],
  [/^[-+]?[1-9]\d{0,2}\.\d{3}$/, Cell.pointOrThousands],
  [/^[-+]?[1-9]\d{0,2},\d{3}$/, Cell.commaOrThousands],
  [/^(0|[1-9]\d*),(0|[1-9]\d*)$/, Cell.commaOrList],
  [/^[-+]?((\d+\.\d*|\.\d+)(e[-+]?\d+)?|[1-9]\d{0,2}(,\d{3}){1,4}\.\d+)$/i, Cell.pointFraction],
  [/^[-+]?(\d+,\d+(e[-+]?\d+)?|[1-9]\d{0,2}(\.\d{3}){1,4},\d+)$/i, Cell.commaFraction],
  [/^[-+]?[1-9]\d{0,2}(,\d{3}){2,4}$/, Cell.pointWhole],
  [/^[-+]?[1-9]\d{0,2}(\.\d{3}){2,4}$/, Cell.commaWhole],
  [/^[-+]?([1-9]\d*e[-+]?\d{1,3}|0e[-+]?0+|inf|infinity)$/i, Cell.float],
]

/** Bytes that can start anything but plain text. */
const TELLING = new Uint8Array(256).map((_, byte) => Number(/[^a-zA-Z]|[NnTtFfIi]/.test(String.fromCharCode(byte))))

export function isNumeric(kind: number): boolean {
  return kind >= Cell.whole && kind <= Cell.commaOrThousands
}

/** Without typographic minus signs and spaces between thousands. */
function plainSpelling(text: string): string {
  const signed = text.trim().replace('\u2212', '-')
  return SPACED.test(signed) ? signed.replace(/\s/g, '') : signed
}

function classifyInteger(value: bigint): CellKind {
  if (value < 0n) return value >= -(2n ** 53n) ? Cell.negative : value >= -(2n ** 63n) ? Cell.wideNegative : Cell.huge
  return value <= 2n ** 53n ? Cell.whole : value < 2n ** 63n ? Cell.wide : value < 2n ** 64n ? Cell.unsigned : Cell.huge
}

export function classifyText(cell: string): CellKind {
  if (cell.length > LONGEST_NUMBER) return Cell.text
  const text = plainSpelling(cell)
  if (text === '') return Cell.empty
  if (MARKERS.has(text)) return Cell.marker
  if (/^(true|false)$/i.test(text)) return Cell.bool
  for (const [shape, kind] of SHAPES) if (shape.test(text)) return kind
  if (/^[-+]?\d+$/.test(text)) return classifyInteger(BigInt(text))
  // Dates and versions such as 31.01.2024 are plain text.
  return /[^\d.,]/.test(text) && DECORATED.test(text.normalize('NFKC')) ? Cell.decorated : Cell.text
}

/** The same as `classifyText`, without making a string of the common cases. Undefined for the rest. */
export function classifyBytes(bytes: Buffer, start: number, end: number): CellKind | undefined {
  if (start === end) return Cell.empty
  if (!TELLING[bytes[start]] || end - start > LONGEST_NUMBER) return Cell.text
  const first = bytes[start] === MINUS ? start + 1 : start
  let mark = -1
  for (let at = first; at < end; at++) {
    const byte = bytes[at]
    if (byte >= ZERO && byte <= ZERO + 9) continue
    if (mark >= 0 || (byte !== POINT && byte !== COMMA)) return undefined
    mark = at
  }
  const digits = (mark < 0 ? end : mark) - first
  const zero = bytes[first] === ZERO
  if (zero && digits > 1 && mark < 0) return Cell.padded
  if (digits === 0 || digits > 15 || (zero && digits > 1) || mark === end - 1) return undefined
  if (mark < 0) return first > start ? Cell.negative : Cell.whole
  if (digits <= 3 && !zero && end - mark === 4)
    return bytes[mark] === POINT ? Cell.pointOrThousands : Cell.commaOrThousands
  if (bytes[mark] === POINT) return Cell.pointFraction
  return first > start || (bytes[mark + 1] === ZERO && end - mark > 2) ? Cell.commaFraction : Cell.commaOrList
}

/** For a column that is text whatever else it holds, where only the markers are still counted. */
export function classifyWord(bytes: Buffer, start: number, end: number): CellKind {
  const likely = end - start <= LONGEST_MARKER && MARKER_STARTS.includes(bytes[start])
  return start === end
    ? Cell.empty
    : likely && MARKERS.has(bytes.toString('latin1', start, end))
      ? Cell.marker
      : Cell.text
}

/** Up to 15 digits: both sides of the division are exact, so it rounds correctly. Undefined for anything else. */
export function shortNumber(bytes: Buffer, start: number, end: number, mark: number): number | undefined {
  const first = bytes[start] === MINUS ? start + 1 : start
  if (end === first || end - first > 15) return undefined
  let digits = 0
  let scale = 0
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit
      scale *= 10
    } else if (bytes[at] === mark && scale === 0) scale = 1
    else return undefined
  }
  return (first > start ? -digits : digits) / (scale || 1)
}

/** For a cell that was classified as a number under `decimal`. */
export function parseNumber(cell: string, decimal: DecimalMark, whole: boolean): number | bigint {
  const direct = whole || decimal === ',' ? NaN : Number(cell)
  if (!Number.isNaN(direct)) return direct
  const spelled = plainSpelling(cell)
  const text = decimal === '.' ? spelled.replaceAll(',', '') : spelled.replaceAll('.', '').replace(',', '.')
  return whole ? BigInt(text) : parseFloatText(text)!
}
