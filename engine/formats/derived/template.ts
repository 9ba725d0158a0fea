import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { RawSample } from '../../dataset/sample.js'
import { scalarField, tableLayoutOf } from '../table/layout.js'

/** `images/{id}.jpg` as `['images/', 'id', '.jpg']`: every second part names a column. */
export type Template = string[]

const ROWS_SEEN = 33

export function parseTemplate(text: string): Template {
  return text.split(/\{([^{}]+)\}/)
}

/** The folders before the first column, up to the last with a `*` in it, and the path from each of those. */
export function partAtWildcard([start, ...rest]: Template): { glob?: string; template: Template } {
  const end = start.includes('*') ? start.indexOf('/', start.lastIndexOf('*')) : -1
  return end < 0
    ? { template: [start, ...rest] }
    : { glob: start.slice(0, end), template: [start.slice(end + 1), ...rest] }
}

export function columnsOf(template: Template): string[] {
  return template.filter((_, at) => at % 2 === 1)
}

/** Undefined where one of its cells is missing. */
export function fillTemplate(template: Template, row: RawSample): string | undefined {
  const parts = template.map((part, at) => (at % 2 === 1 ? (row[part] as string | null) : part))
  return parts.includes(null) ? undefined : parts.join('').replaceAll('\\', '/')
}

/** macOS may spell an accent in a file's name otherwise than a table does. */
export function spellingsOf(name: string): string[] {
  return [...new Set([name, name.normalize('NFC'), name.normalize('NFD')])]
}

/** The same table, with some columns as they are written: in a path, `1.50` is no number and `cat` no label. */
export function asWritten(description: DatasetDescription, names: readonly string[]): DatasetDescription {
  const layout = tableLayoutOf(description)!
  const text = (name: string): ReturnType<typeof scalarField> => scalarField(name, 'string')
  const columns = layout.columns.map(({ ...column }) => {
    const { name } = column.field
    if (!names.includes(name)) return column
    const cell = layout.files[0].dialect && { field: text(name), trimmed: true }
    return { ...column, ...cell, cast: 'text' as const, labels: undefined, fill: undefined }
  })
  const fields = layout.fields.map((field) => (names.includes(field.name) ? text(field.name) : field))
  return { ...description, fields, state: { ...(description.state as object), table: { ...layout, columns, fields } } }
}

/** A few rows as written, spread over the table unless it is stored in blocks, of which each is costly to open. */
export async function someRows(description: DatasetDescription, names: string[]): Promise<RawSample[]> {
  const { length, blocks } = description
  const reader = await openReader(asWritten(description, names))
  const step = Math.max(1, (blocks?.[1] ?? length) / ROWS_SEEN)
  const rows: RawSample[] = []
  try {
    for (let at = 0; at < Math.min(ROWS_SEEN, length); at++) rows.push(await reader.read(Math.floor(at * step), names))
  } finally {
    reader.close?.()
  }
  return rows
}
