import type { SampleReader } from '../../dataset/description.js'
import type { Field, RawSample, RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { parentOf } from '../../storage/location.js'
import type { DType } from '../../tensor/dtype.js'
import type { Scalar } from '../../tensor/elements.js'
import { elementCount } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { runAt, runStarts } from '../runs.js'
import { castText, castValue, quoteValue } from './cast.js'
import { putMember } from './json.js'
import type { StoredRows, TableColumn, TableLayout } from './layout.js'
import { mediaCell } from './media-cell.js'

type Conversion = (stored: RawValue, file: number) => RawValue | Promise<RawValue>

/** The stored columns that a list of fields needs, and how to make each field from them. */
interface Selection {
  fields: readonly string[]
  columns: number[]
  makers: ((values: RawValue[]) => RawValue)[]
}

/** Places a clause about one cell in a whole message. A whole message passes unchanged. */
export function cellError(error: unknown, file: string, row: number, column: string): BatchscopeError {
  rethrowUnlessSampleFault(error)
  const { code, message, details } = toBatchscopeError(error, 'DATA_CORRUPT')
  if (message.includes('\n')) return new BatchscopeError(code, message, details)
  const fix = code === 'DTYPE_MISMATCH' ? 'Change "dataset.types"' : 'Mend the data'
  return new BatchscopeError(
    code,
    `Cannot read column "${column}" of ${file}#${row}: ${message}.\n${fix}, or list the sample in "dataset.exclude".`,
    { path: file, field: column },
  )
}

function labelLookup(entries: [string, number | null][]): Conversion {
  const labels = new Map(entries)
  return (stored) => {
    const label = labels.get(castText(stored))
    if (label !== undefined) return label
    throw new BatchscopeError('DATA_CORRUPT', `${quoteValue(stored)} is not one of its classes`)
  }
}

function conversionOf({ cast, labels }: TableColumn, { files, root }: TableLayout): Conversion | undefined {
  if (labels) return labelLookup(labels)
  if (cast === 'image' || cast === 'audio') {
    return (stored, file) => mediaCell(cast, stored, [parentOf(files[file].path), root])
  }
  return cast && ((stored) => castValue(stored, cast))
}

function fillOf({ fill = null }: TableColumn, { kind, dtype, shape }: Field): RawValue {
  if (kind !== 'tensor' || fill === null) return fill
  const sizes = shape.map((size) => size ?? 0)
  return Tensor.from(dtype as DType, new Array<Scalar>(elementCount(sizes)).fill(fill as Scalar), sizes)
}

function select(table: TableLayout, positions: Map<string, number>, fields: readonly string[]): Selection {
  const slots = new Map<number, number>()
  const slotOf = (name: string): number => {
    const column = positions.get(name)!
    if (!slots.has(column)) slots.set(column, slots.size)
    return slots.get(column)!
  }
  const makers = fields.map((name): Selection['makers'][number] => {
    const feature = table.features.find((candidate) => candidate.name === name)
    if (!feature) {
      const slot = slotOf(name)
      return (values) => values[slot]
    }
    const sources = feature.columns.map(slotOf)
    return (values) => {
      const gathered = new Float32Array(sources.length)
      for (let at = 0; at < sources.length; at++) gathered[at] = Number(values[sources[at]] ?? feature.fill)
      return new Tensor('float32', [sources.length], gathered)
    }
  })
  return { fields: [...fields], columns: [...slots.keys()], makers }
}

/** Applies the config's types, labels, fills and features to a format's stored rows. */
export function tableReader(table: TableLayout, rows: StoredRows): SampleReader {
  const { files } = table
  const starts = runStarts(files.map((file) => file.rows))
  const conversions = table.columns.map((column) => conversionOf(column, table))
  const fills = table.columns.map((column, at) => fillOf(column, table.fields[at]))
  const positions = new Map(table.columns.map(({ field }, at) => [field.name, at]))
  let latest = select(table, positions, [])

  const assemble = ({ fields, columns, makers }: Selection, values: RawValue[]): RawSample => {
    for (let slot = 0; slot < columns.length; slot++) values[slot] ??= fills[columns[slot]]
    const sample: RawSample = {}
    for (let at = 0; at < fields.length; at++) putMember(sample, fields[at], makers[at](values))
    return sample
  }

  const convert = (
    selection: Selection,
    values: RawValue[],
    file: number,
    row: number,
  ): RawSample | Promise<RawSample> => {
    let pending: Promise<unknown>[] | undefined
    for (let slot = 0; slot < values.length; slot++) {
      const column = selection.columns[slot]
      const conversion = conversions[column]
      if (!conversion || values[slot] === null) continue
      const fail = (error: unknown): never => {
        throw cellError(error, files[file].path, row, table.fields[column].name)
      }
      try {
        const value = conversion(values[slot], file)
        if (value instanceof Promise) (pending ??= []).push(value.then((read) => (values[slot] = read), fail))
        else values[slot] = value
      } catch (error) {
        // Nobody will wait for the reads already begun.
        if (pending) void Promise.allSettled(pending)
        fail(error)
      }
    }
    return pending ? Promise.all(pending).then(() => assemble(selection, values)) : assemble(selection, values)
  }

  return {
    read(index, fields) {
      if (fields.length !== latest.fields.length || fields.some((name, at) => name !== latest.fields[at])) {
        latest = select(table, positions, fields)
      }
      const selection = latest
      const file = runAt(starts, index)
      const row = index - starts[file]
      const values = rows.read(file, row, selection.columns)
      if (Array.isArray(values)) return convert(selection, values, file, row)
      return values.then((read) => convert(selection, read, file, row))
    },
    readStored(index) {
      const file = runAt(starts, index)
      const inFile = [...table.columns.keys()].filter((column) => !table.columns[column].inFolders)
      return rows.read(file, index - starts[file], inFile)
    },
    key(index) {
      const file = runAt(starts, index)
      return `${files[file].key}#${index - starts[file]}`
    },
    file: (index) => files[runAt(starts, index)].path,
    close: () => rows.close(),
  }
}
