import path from 'node:path'
import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import { Encoded, type RawSample, type RawValue } from '../../dataset/sample.js'
import type { Media } from '../fields.js'
import { readWholeFile } from '../storage/storage.js'
import { stringAt, type StringTable } from '../string-table.js'

export const NO_LABEL = -1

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
  labels?: Int32Array
  /** The metadata files, and where each sample's row is in them. */
  metadata?: { tables: DatasetDescription[]; table: Uint32Array; row: Uint32Array }
}

export const FOLDER_READER = import.meta.url

export function createReader({ root, columns, labels, metadata }: FolderState): SampleReader {
  const tables = new Map<number, SampleReader>()

  async function readMetadata(index: number, fields: string[]): Promise<RawSample> {
    if (!metadata || fields.length === 0) return {}
    const at = metadata.table[index]
    if (!tables.has(at)) tables.set(at, await openReader(metadata.tables[at]))
    return tables.get(at)!.read(metadata.row[index], fields)
  }

  const key = (index: number): string => stringAt(columns[0].keys, index)
  return {
    async read(index, fields) {
      const values = new Map<string, RawValue>()
      for (const { field, media, keys } of columns) {
        if (!fields.includes(field)) continue
        const name = stringAt(keys, index)
        values.set(field, name ? new Encoded(media, await readWholeFile(path.join(root, name))) : null)
      }
      if (labels) values.set('label', labels[index] === NO_LABEL ? null : BigInt(labels[index]))
      const row = await readMetadata(
        index,
        fields.filter((field) => !values.has(field)),
      )
      return Object.fromEntries(fields.map((field) => [field, values.has(field) ? values.get(field)! : row[field]]))
    },
    key,
    file: (index) => path.join(root, key(index)),
    close: () => tables.forEach((table) => table.close?.()),
  }
}
