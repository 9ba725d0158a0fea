import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import { Encoded, type RawValue } from '../../dataset/sample.js'
import type { Media } from '../fields.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import { stringAt, type StringTable } from '../string-table.js'

export interface MediaColumn {
  field: string
  media: Media
  /** Each sample's path from the root, or '' where it has no such file. */
  keys: StringTable
}

export interface FolderState {
  root: string
  /** The first gives the samples' keys. */
  columns: MediaColumn[]
  /** From class folders. */
  labels?: Int32Array
  /** The table that holds all other fields, and each sample's row in it. */
  metadata?: {
    table: DatasetDescription
    format: string
    rows: Uint32Array
    /** The table's name for each of `columns`. */
    nameColumns: string[]
    /** Whether split lists chose the rows. */
    listed: boolean
  }
}

export const FOLDER_READER = import.meta.url

export async function createReader({ root, columns, labels, metadata }: FolderState): Promise<SampleReader> {
  const table = metadata && (await openReader(metadata.table))
  const key = (index: number): string => stringAt(columns[0].keys, index)
  return {
    async read(index, fields) {
      const values = new Map<string, RawValue>()
      for (const { field, media, keys } of columns) {
        if (!fields.includes(field)) continue
        const name = stringAt(keys, index)
        values.set(field, name ? new Encoded(media, await readWholeFile(joinLocation(root, name), root)) : null)
      }
      if (labels) values.set('label', BigInt(labels[index]))
      const rest = fields.filter((field) => !values.has(field))
      const row = table && rest.length > 0 ? await table.read(metadata.rows[index], rest) : {}
      return Object.fromEntries(fields.map((field) => [field, values.has(field) ? values.get(field)! : row[field]]))
    },
    async extents(index, fields) {
      const names = columns.flatMap(({ field, keys }) => (fields.includes(field) && stringAt(keys, index)) || [])
      const rest = fields.filter(
        (name) => !columns.some(({ field }) => field === name) && !(labels && name === 'label'),
      )
      const row = rest.length > 0 ? await table?.extents?.(metadata!.rows[index], rest) : []
      return [...names.map((name) => ({ path: joinLocation(root, name) })), ...(row ?? [])]
    },
    key,
    file: (index) => joinLocation(root, key(index)),
    wholeFile(index, field) {
      const column = columns.find((each) => each.field === field)
      const name = column && stringAt(column.keys, index)
      return name ? joinLocation(root, name) : undefined
    },
    close: () => table?.close?.(),
  }
}
