import type { BatchscopeError } from '../../errors/errors.js'
import { questionError } from '../question.js'
import type { CsvRow } from './csv-row.js'

/** A column of classes has fewer than this many different values for each row. */
const MOST_VARIETY = 0.75

export function headerQuestion(file: string, line: number, reason: string): BatchscopeError {
  return questionError(
    file,
    `line ${line} could be data or column names, as ${reason}`,
    [
      { title: `Line ${line} is data`, dataset: { header: false } },
      { title: `Line ${line} names the columns`, dataset: { header: line } },
    ],
    `Set "dataset.header" to false if it is data, or to ${line} if it names the columns.`,
  )
}

/** A cell of the first row that is also one of the few values of its column, as a class would be. */
export function recurringCell([first, ...rows]: string[][]): string | undefined {
  const others = first.length > 1 ? rows.filter((cells) => !isSameRow(first, cells)) : rows
  return first.find((name, at) => {
    const values = new Set(others.map((cells) => cells[at]))
    return name !== '' && values.has(name) && values.size < MOST_VARIETY * (others.length + 1)
  })
}

/** Files that were joined keep their byte-order marks, which hide the first cell's quotes. */
function isSameRow(names: string[], cells: string[]): boolean {
  return names.every((name, at) => cells[at]?.trim().replace(/^"(.*)"$/, '$1') === name)
}

/** Tells whether a row is the header again, as where files were joined. It is asked of every row, so most fail fast. */
export function headerMatcher(names: string[]): (row: CsvRow) => boolean {
  const last = names.findLastIndex(Boolean)
  if (last < 1) return () => false
  const spelt = Buffer.from(names[last])
  return (row) => {
    const { bytes, starts, ends, count } = row
    if (count <= last || ends[last] - starts[last] < spelt.length) return false
    let start = starts[last]
    while (bytes[start] === 0x20) start++
    for (let at = 0; at < spelt.length; at++) if (bytes[start + at] !== spelt[at]) return false
    return isSameRow(
      names.slice(0, last + 1),
      Array.from({ length: last + 1 }, (_, cell) => row.text(cell)),
    )
  }
}

export function repeatedHeaderQuestion(file: string, line: number): BatchscopeError {
  return questionError(
    file,
    `line ${line} repeats the header, as where files were joined`,
    [
      { title: 'Leave out the rows that repeat the header', dataset: { repeatedHeaders: 'skip' } },
      { title: 'Keep them as samples', dataset: { repeatedHeaders: 'keep' } },
    ],
    'Set "dataset.repeatedHeaders" to "skip" or "keep".',
  )
}
