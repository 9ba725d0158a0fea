import { spelledAs } from '../../dataset/as-written.js'
import type { RawValue } from '../../dataset/sample.js'
import type { StoredColumn, StoredRows, TableLayout } from '../table/layout.js'
import { partitionField, partitionsOf, partitionValue } from '../table/partitions.js'

/** A split's own columns, and then those that its files' folders give. `keys` are the files of all splits. */
export function withPartitionColumns(
  columns: StoredColumn[],
  files: readonly { key: string }[],
  keys: readonly string[],
): StoredColumn[] {
  const names = new Set(files.flatMap(({ key }) => [...partitionsOf(key).keys()]))
  for (const { field } of columns) names.delete(field.name)
  return [...columns, ...[...names].map((name) => ({ field: partitionField(name, keys), inFolders: true }))]
}

/** Adds those columns to `rows`, which is asked only for the others. */
export function withPartitionValues(rows: StoredRows, { columns, files }: TableLayout): StoredRows {
  if (!columns.some(({ inFolders }) => inFolders)) return rows
  const constants: RawValue[][] = []
  return {
    read(file, row, wanted) {
      constants[file] ??= columns.map(({ field, inFolders }) =>
        inFolders ? partitionValue(files[file].key, field) : null,
      )
      const merge = (own: RawValue[]): RawValue[] => {
        let next = 0
        const merged = wanted.map((column) => (columns[column].inFolders ? constants[file][column] : own[next++]))
        return spelledAs(own, merged)
      }
      const own = rows.read(
        file,
        row,
        wanted.filter((column) => !columns[column].inFolders),
      )
      return Array.isArray(own) ? merge(own) : own.then(merge)
    },
    extents: rows.extents,
    close: () => rows.close(),
  }
}
