import type { BatchscopeError } from '../errors/errors.js'
import { withOpsNumbered } from '../errors/op-numbers.js'
import { formatCount } from '../errors/wording.js'
import { parseReference } from '../hosted/reference.js'
import type { Progress } from '../runtime/task.js'

/** Escapes control and direction characters, so that text from a dataset cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  })
}

let progressShown = false
let progressAt = 0

export function clearProgress(): void {
  if (progressShown) process.stderr.write('\r\x1b[K')
  progressShown = false
}

/** Draws a bar on stderr, where that is a terminal. Any other output clears it. A note is printed anywhere. */
export function showProgress({ label, done, total, note: text }: Progress): void {
  if (text) return note(text)
  if (!process.stderr.isTTY || performance.now() - progressAt < 100) return
  progressAt = performance.now()
  const filled = total ? Math.round(24 * Math.min(1, done / total)) : 0
  const bar = total
    ? `${'█'.repeat(filled)}${'░'.repeat(24 - filled)} ${Math.floor((100 * done) / total)}%`
    : formatCount(done)
  process.stderr.write(`\r\x1b[K${printable(label)} ${bar}`)
  progressShown = true
}

/** A result, on stdout. */
export function print(text: string): void {
  clearProgress()
  process.stdout.write(`${printable(text)}\n`)
}

/** Anything that is not the result, on stderr. */
export function note(text: string): void {
  clearProgress()
  process.stderr.write(`${printable(text)}\n`)
}

export function warn(warnings: readonly string[]): void {
  for (const warning of warnings) note(`Warning: ${warning}`)
}

/** JSON in which a bigint is bare digits. NaN and the infinities, which JSON lacks, are strings. */
export function toJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value)
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`
  if (Object.is(value, -0)) return '-0.0'
  if (Array.isArray(value)) return `[${value.map(toJson).join(',')}]`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null'
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined)
  return `{${entries.map(([key, inner]) => `${JSON.stringify(key)}:${toJson(inner)}`).join(',')}}`
}

export function printJson(value: unknown): void {
  print(toJson(value))
}

/** A question's readings are a result too, so `--json` prints them. */
export function printError(
  { code, message, details: { readings, split } }: BatchscopeError,
  argv: readonly string[],
): void {
  note(`Error: ${withOpsNumbered(message, { split, keepsPath: true })}`)
  if (!readings) return
  // The message has already named the ways into Python code, which no config needs.
  if (!readings.some(({ dataset }) => parseReference(String(dataset.path))))
    note('\nTo take one, save its line, or run: batchscope init PATH --reading N --out loader.json')
  if (argv.includes('--json')) printJson({ error: { code, message }, readings })
}

/** Rows as aligned columns. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replaceAll('\n', '\\n')))
  const width = (column: number): number => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0)
  const widths = cells[0]?.map((_, column) => width(column)) ?? []
  return cells
    .map(
      (row) =>
        indent +
        row
          .map((cell, column) => cell.padEnd(widths[column]))
          .join('  ')
          .trimEnd(),
    )
    .join('\n')
}
