import type { ColumnTypeName, TextEncoding } from '../../dataset/table-options.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field, RawValue, Value } from '../../dataset/sample.js'
import type { DataFile } from '../../storage/file-ref.js'
import type { Extent } from '../../dataset/remote.js'

export type DecimalMark = '.' | ','

export interface CsvDialect {
  delimiter: string
  /** Whether a cell may be wrapped in double quotes, with `""` for one inside it. */
  quotes: boolean
  /** Whether text outside quotes loses the spaces around it. */
  trim: boolean
  /** The line on which data starts, counted from 1. From there on, rows whose cells are all empty are skipped. */
  dataLine: number
  /** Rows left out at the end. */
  skipFooter: number
  /** The column that each cell of a row belongs to, or null for a cell that is always empty. */
  names: (string | null)[]
  /** The header's cells, where rows that repeat them were left out. */
  skippedHeader?: string[]
}

export interface TableFile extends DataFile {
  rows: number
  /** For CSV and JSON Lines. A byte-order mark may precede the text. */
  encoding?: TextEncoding
  dialect?: CsvDialect
}

/** A column as its format reads it, before the config has its say. */
export interface StoredColumn {
  field: Field
  /** The type that the file's metadata gives it, for which `dataset.types` can stand in. */
  declared?: 'label' | 'image' | 'audio'
  /** The names of a declared label's numbers. */
  classNames?: string[]
  /** For text files: the strings that mean a missing value. In CSV, an empty cell does too. */
  missing?: string[]
  /** For CSV text that names a class or a file, which never keeps the spaces around it. */
  trimmed?: boolean
  /** For CSV numbers. The other mark groups thousands. */
  decimal?: DecimalMark
  /** For text files: its values are in the names of folders, such as `year=2024`. */
  inFolders?: boolean
}

export interface TableColumn extends StoredColumn {
  /** What the stored value is converted to, where that differs. */
  cast?: ColumnTypeName
  /** Each stored value, as text, with its label. Null is "no label". */
  labels?: [string, number | null][]
  /** Stands in for a missing value, after any cast. For a tensor, it is each element. */
  fill?: Value
}

export interface FeatureField {
  name: string
  columns: string[]
  /** Stands in for a value that its column's own fill leaves missing. */
  fill: number
}

/** All that was worked out about one split of a table, as plain data. */
export interface TableLayout {
  root: string
  files: TableFile[]
  /** One for each of the description's first fields. */
  columns: TableColumn[]
  /** One for each of the rest. */
  features: FeatureField[]
  fields: Field[]
}

/** One thread's access to a split's stored values. `columns` are positions in the layout's list. */
export interface StoredRows {
  /** The list's spelling names the JSON columns whose value is a whole float. */
  read(file: number, row: number, columns: readonly number[]): RawValue[] | Promise<RawValue[]>
  extents?: (file: number, row: number, columns: readonly number[]) => Extent[] | Promise<Extent[]>
  close(): void
}

/** How a split was read, or undefined when it is not a CSV, JSON Lines, Parquet or Arrow table. */
export function tableLayoutOf({ state }: DatasetDescription): TableLayout | undefined {
  return (Object(state) as { table?: TableLayout }).table
}

export function scalarField(name: string, dtype: NonNullable<Field['dtype']> | 'json'): Field {
  if (dtype === 'json') return { name, kind: 'json', dtype: null, shape: [] }
  return { name, kind: dtype === 'string' ? 'text' : dtype === 'bytes' ? 'bytes' : 'number', dtype, shape: [] }
}
