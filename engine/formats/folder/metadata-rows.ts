import path from 'node:path'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { corruptError } from '../../storage/data-errors.js'
import type { IndexContext, IndexedData } from '../format.js'
import { runAt, runStarts } from '../runs.js'
import { tableLayoutOf } from '../table/layout.js'

const EXACT_NAME_COLUMN = /^(?:(.+)_)?file_name$/
const NAME_COLUMN = /^(?:(.+)[_ ])?file[_ ]name$/i

/** The field that a column of paths gives. Undefined for the sample's own file. */
export function fieldNamedBy(column: string): string | undefined {
  return NAME_COLUMN.exec(column)![1]
}

export interface MetadataTables extends IndexedData {
  format: string
  /** The columns that name files, the sample's own first. */
  nameColumns: string[]
  labelColumn: string
}

export interface MetadataRow {
  table: DatasetDescription
  row: number
  /** The metadata file that it is in. */
  file: string
  /** A path from the root, or '', for each name column. */
  keys: string[]
}

/** Opens the metadata files as a table dataset. Undefined when there are none, or they name no files. */
export async function openMetadata(context: IndexContext): Promise<MetadataTables | undefined> {
  if (!context.metadata) return undefined
  const { keys, format } = context.metadata
  const { index } = await format.load()
  const open = (options: IndexContext['options'], warn: IndexContext['warn']): Promise<IndexedData> =>
    index({ ...context, keys, origin: 'pattern', options, warn })

  // The first opening only shows the columns. The second finds its index in the cache.
  const { types, classes } = context.options
  const isTyped = Object.values(types ?? {}).includes('label')
  const plain = { ...context.options, fields: undefined, classes: isTyped ? classes : undefined }
  const fields = Object.values((await open(plain, () => undefined)).splits).flatMap((table) => table.fields)
  const all = [...new Set(fields.map(({ name }) => name))]
  // In a table that writes `file_name` so, an "Original File Name" or a "Label" is a column like any other.
  const exact = all.includes('file_name')
  const names = all.filter((name) => (exact ? EXACT_NAME_COLUMN : NAME_COLUMN).test(name))
  const labelColumn =
    (exact || all.includes('label') ? undefined : all.find((name) => /^label$/i.test(name))) ?? 'label'
  if (names.length === 0) {
    context.warn(`${keys[0]} has no "file_name" column, so it is not read.`)
    return undefined
  }
  const hasClassNames =
    fields.some(({ name, kind }) => name === labelColumn && kind === 'text') && !types?.[labelColumn]
  const options: IndexContext['options'] = {
    ...plain,
    classes: hasClassNames || fields.some(({ kind }) => kind === 'label') ? classes : undefined,
    types: {
      ...(hasClassNames && { [labelColumn]: 'label' }),
      ...types,
      ...Object.fromEntries(names.map((name) => [name, 'text'])),
    },
  }
  const nameColumns = names.sort((a, b) => Number(!fieldNamedBy(b)) - Number(!fieldNamedBy(a)))
  return { ...(await open(options, context.warn)), format: format.name, nameColumns, labelColumn }
}

/** Reads the paths that each row gives, which are relative to its metadata file. */
export async function readMetadataRows(
  table: DatasetDescription,
  nameColumns: string[],
  { report }: IndexContext,
): Promise<MetadataRow[]> {
  const { files } = tableLayoutOf(table)!
  const starts = runStarts(files.map(({ rows }) => rows))
  const present = nameColumns.filter((column) => table.fields.some(({ name }) => name === column))
  const reader = await openReader(table)
  const rows: MetadataRow[] = []
  try {
    for (let row = 0; row < table.length; row++) {
      const at = runAt(starts, row)
      const values = await reader.read(row, present)
      const keys = nameColumns.map((column, position) => {
        const name = ((values[column] as string | null | undefined) ?? '').replaceAll('\\', '/')
        const key = name && path.posix.join(path.posix.dirname(files[at].key), name)
        const outside = path.win32.isAbsolute(name) || /^\.\.(\/|$)/.test(key)
        if (!outside && (key || position > 0)) return key
        const cause = `"${column}" in row ${row - starts[at]} ${outside ? `is outside the dataset (${name})` : 'is empty'}`
        throw corruptError(files[at].path, cause, 'Give a path relative to the metadata file, inside the dataset.')
      })
      rows.push({ table, row, file: files[at].key, keys })
      report({ label: 'Reading metadata', done: row, total: table.length })
    }
  } finally {
    reader.close?.()
  }
  return rows
}
