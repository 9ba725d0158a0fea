import type { TextEncoding } from '../../dataset/table-options.js'
import type { Field, Value } from '../../dataset/sample.js'
import { partitionsOf, partitionValue } from '../../formats/columnar/partitions.js'
import type { TableColumn, TableFile, TableLayout } from '../../formats/table/layout.js'
import { MISSING_MARKERS } from '../../formats/text/csv-cell.js'
import { call, Code, dictionary, type PythonValue } from '../../codegen/literals.js'
import { bound, unless } from '../../codegen/python-code.js'

/** Parquet files up to this size are loaded whole, once for all workers. */
const LARGEST_LOADED_BYTES = 2 * 2 ** 30

type Storage = 'csv' | 'jsonl' | 'parquet' | 'arrow'

/** On the web and in Node these names mean Windows's code pages. In Python they mean the older standards. */
const PYTHON_CODECS: Partial<Record<TextEncoding, string>> = { shift_jis: 'cp932', big5: 'cp950', 'euc-kr': 'cp949' }

function fileReader({ encoding: name = 'utf-8', dialect }: TableFile, storage: Storage, large: boolean): Code {
  const encoding = PYTHON_CODECS[name] ?? name
  if (storage === 'arrow') return bound('arrow_tables.read_arrow')
  if (storage === 'parquet') return bound(large ? 'arrow_tables.read_large_parquet' : 'arrow_tables.read_parquet')
  if (!dialect) return bound('text_tables.read_jsonl', { encoding: unless(encoding, 'utf-8') })
  return bound('text_tables.read_csv', {
    names: dialect.names,
    encoding: unless(encoding, 'utf-8'),
    delimiter: unless(dialect.delimiter, ','),
    skip_lines: unless(dialect.dataLine - 1, 1),
    footer: unless(dialect.skipFooter, 0),
    quotes: unless(dialect.quotes, true),
    trim: unless(dialect.trim, true),
  })
}

/** From a cell to the value that the engine calls stored. */
function storedSteps({ field: { kind, dtype }, missing = [], decimal }: TableColumn, storage: Storage): Code[] {
  if (storage === 'parquet' || storage === 'arrow')
    return [bound(kind === 'number' ? 'arrow_tables.arrow_number' : 'arrow_tables.arrow_value')]
  if (storage === 'jsonl' || kind === 'text') {
    return missing.length > 0 ? [bound('text_tables.unless_missing', { markers: missing })] : []
  }
  return [
    bound('text_tables.parse_cell', {
      kind: new Code(dtype === 'bool' ? 'bool' : dtype === 'float64' ? 'float' : 'int'),
      decimal: unless(decimal, '.'),
      markers: unless(
        missing.filter((marker) => !MISSING_MARKERS.includes(marker)),
        [],
      ),
    }),
  ]
}

function labelSteps({ field, labels = [] }: TableColumn): Code[] {
  const numbered = labels.every(([stored, label]) => stored === String(label ?? -1))
  if (field.kind === 'number' && numbered) return [bound('casts.as_label')]
  return [
    ...(field.kind === 'text' ? [] : [bound('casts.as_text')]),
    bound('casts.as_label', { labels: dictionary(labels) }),
  ]
}

function castSteps(column: TableColumn): Code[] {
  const { cast, labels, field } = column
  if (labels) return labelSteps(column)
  if (cast === 'image' || cast === 'audio') return [bound('casts.media_bytes')]
  if (cast === undefined) return []
  if (cast.startsWith('float')) return field.kind === 'tensor' ? [] : [bound('float')]
  const convert = cast.includes('int') ? bound('casts.as_whole', { dtype: cast }) : bound(`casts.as_${cast}`)
  return [field.kind === 'tensor' ? bound('casts.each_element', { convert }) : convert]
}

function columnSteps(column: TableColumn, storage: Storage): Code[] {
  const { kind, shape } = column.field
  const shaping = kind === 'tensor' && shape.length > 1 ? [bound('casts.as_shape', { shape })] : []
  return [...storedSteps(column, storage), ...castSteps(column), ...shaping]
}

function fillValue(fill: Value, { kind, shape }: Field): PythonValue {
  const value = fill as PythonValue
  return kind === 'tensor' ? call('np.full', [shape.map((size) => size ?? 0), value]) : value
}

/** Opens the table in Python, with only the columns that the `wanted` fields need. */
export function tableOpener(table: TableLayout, format: string, wanted: readonly string[]): Code {
  const [first] = table.files
  const storage = first.dialect ? 'csv' : first.encoding ? 'jsonl' : format === 'arrow' ? 'arrow' : 'parquet'
  const large = table.files.reduce((sum, { size }) => sum + size, 0) > LARGEST_LOADED_BYTES
  const features = table.features.filter(({ name }) => wanted.includes(name))
  const needed = new Set([...wanted, ...features.flatMap(({ columns }) => columns)])
  const columnar = storage === 'parquet' || storage === 'arrow'
  const partitioned = new Set(columnar ? table.files.flatMap(({ key }) => [...partitionsOf(key).keys()]) : [])
  const inFiles = table.columns.filter(({ field }) => !partitioned.has(field.name))
  // Some column must be read, to count the rows.
  if (!inFiles.some(({ field }) => needed.has(field.name))) needed.add(inFiles[0].field.name)
  const columns = table.columns.filter(({ field }) => needed.has(field.name))
  const inFolders = columns.filter(({ field }) => partitioned.has(field.name))
  const readerOf = (file: TableFile): Code => {
    const read = fileReader(file, storage, large)
    const constants = inFolders.map(
      ({ field }) => [field.name, partitionValue(file.key, field) as PythonValue] as const,
    )
    return constants.length > 0
      ? bound('arrow_tables.read_partition', { read, constants: dictionary(constants) })
      : read
  }
  const fills = [
    ...columns.flatMap(({ field, fill }) =>
      fill === undefined ? [] : [[field.name, fillValue(fill, field)] as const],
    ),
    ...features.flatMap(({ name, fill }) => (Number.isNaN(fill) ? [] : [[name, fill] as const])),
  ]
  return bound('tables.Table', {
    files: dictionary(table.files.map((file) => [file.key, readerOf(file)])),
    columns: dictionary(columns.map((column) => [column.field.name, columnSteps(column, storage)])),
    fills: fills.length > 0 ? dictionary(fills) : undefined,
    features: features.length > 0 ? dictionary(features.map((each) => [each.name, each.columns])) : undefined,
  })
}
