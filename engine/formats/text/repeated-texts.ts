import type { CsvRow } from './csv-row.js'

const SLOTS = 4096
const LONGEST_KEPT = 64
/** Text whose characters are its bytes, in quotes or not. */
const PLAIN_TEXT = /^[ !#-~]+$/

/** Reads a cell's text, trimmed. Classes come again and again, and comparing bytes costs far less than making a string. */
export function repeatedTexts(): (row: CsvRow, cell: number) => string {
  const kept = new Array<string>(SLOTS).fill('')
  return (row, cell) => {
    const { bytes } = row
    const start = row.starts[cell]
    const length = row.ends[cell] - start
    if (length > LONGEST_KEPT) return row.text(cell).trim()
    let slot = 0
    for (let at = 0; at < length; at++) slot = (31 * slot + bytes[start + at]) & (SLOTS - 1)
    const likely = kept[slot]
    let same = 0
    if (likely.length === length) while (same < length && likely.charCodeAt(same) === bytes[start + same]) same++
    if (same === length && likely.length === length) return likely
    const text = row.text(cell).trim()
    if (PLAIN_TEXT.test(text)) kept[slot] = text
    return text
  }
}
