import { call, dictionary, type Code, type PythonValue } from '../../codegen/literals.js'
import { bound } from '../../codegen/python-code.js'
import type { Field, Value } from '../../dataset/sample.js'
import type { PythonReader } from '../python-form.js'
import type { TableColumn, TableFile, TableLayout } from './layout.js'

/** What one table format adds. */
export interface PythonStorage {
  fileReader(file: TableFile): Code
  /** From a cell to the value that the engine calls stored. */
  storedSteps(column: TableColumn): Code[]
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

function columnSteps(column: TableColumn, storage: PythonStorage): Code[] {
  const { kind, shape } = column.field
  const shaping = kind === 'tensor' && shape.length > 1 ? [bound('casts.as_shape', { shape })] : []
  return [...storage.storedSteps(column), ...castSteps(column), ...shaping]
}

function fillValue(fill: Value, { kind, shape }: Field): PythonValue {
  const value = fill as PythonValue
  return kind === 'tensor' ? call('np.full', [shape.map((size) => size ?? 0), value]) : value
}

/** The columns that the `wanted` fields need. One of `stored` is always among them, to count the rows by. */
export function neededColumns(table: TableLayout, wanted: readonly string[], stored = table.columns): TableColumn[] {
  const needed = new Set(wanted.flatMap((field) => table.features.find(({ name }) => name === field)?.columns ?? field))
  if (!stored.some(({ field }) => needed.has(field.name))) needed.add(stored[0].field.name)
  return table.columns.filter(({ field }) => needed.has(field.name))
}

export function pythonTable(
  table: TableLayout,
  columns: TableColumn[],
  wanted: readonly string[],
  storage: PythonStorage,
): PythonReader {
  const features = table.features.filter(({ name }) => wanted.includes(name))
  const fills = [
    ...columns.flatMap(({ field, fill }) =>
      fill === undefined ? [] : [[field.name, fillValue(fill, field)] as const],
    ),
    ...features.flatMap(({ name, fill }) => (Number.isNaN(fill) ? [] : [[name, fill] as const])),
  ]
  const open = bound('tables.Table', {
    files: dictionary(table.files.map((file) => [file.key, storage.fileReader(file)])),
    columns: dictionary(columns.map((column) => [column.field.name, columnSteps(column, storage)])),
    fills: fills.length > 0 ? dictionary(fills) : undefined,
    features: features.length > 0 ? dictionary(features.map((each) => [each.name, each.columns])) : undefined,
  })
  return { open }
}
