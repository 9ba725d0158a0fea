import type { DatasetDescription } from '../../dataset/description.js'
import { childTypes, type ColumnType } from '../../formats/columnar/column-type.js'
import type { ColumnarState } from '../../formats/columnar/columnar-reader.js'
import { tableLayoutOf } from '../../formats/table/layout.js'
import { unsupported } from '../../codegen/python-code.js'

function holdsInt96(type: ColumnType): boolean {
  return (type.kind === 'timestamp' && type.width === 12) || childTypes(type).some(holdsInt96)
}

/** Refuses, or warns of, the `wanted` Parquet and Arrow columns that pyarrow reads otherwise than the engine. */
export function checkForPyarrow(
  description: DatasetDescription,
  wanted: readonly string[],
  onWarning?: (message: string) => void,
): void {
  const { shards = [], origins = [] } = description.state as Partial<ColumnarState>
  const { columns, features } = tableLayoutOf(description)!
  const used = new Set(wanted.flatMap((field) => features.find(({ name }) => name === field)?.columns ?? field))
  for (const [at, { field }] of columns.entries()) {
    if (!used.has(field.name)) continue
    const copies = shards.flatMap((shard, file) => {
      const origin = origins[file][at]
      return typeof origin === 'number' ? shard.columns.filter(({ name }) => name === shard.columns[origin].name) : []
    })
    if (copies.length > shards.length) {
      throw unsupported(`"${field.name}", one of several columns with one name`, 'Leave them out of "dataset.fields"')
    }
    if (copies.some(({ type }) => holdsInt96(type))) {
      onWarning?.(
        `Column "${field.name}" holds INT96 times, which pyarrow misreads outside the years 1677 to 2262. ` +
          'If it has such dates, leave it out of "dataset.fields", or export to "python".',
      )
    }
  }
}
