import { noteFloat, spelledAs } from '../../dataset/as-written.js'
import type { SampleReader } from '../../dataset/description.js'
import type { Field, RawSample, RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { parentOf } from '../../storage/location.js'
import type { DType } from '../../tensor/dtype.js'
import type { Scalar } from '../../tensor/elements.js'
import { elementCount } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { runAt, runStarts } from '../runs.js'
import type { Extent } from '../../dataset/remote.js'
import { castText, castValue, quoteValue } from './cast.js'
import { putMember } from './json.js'
import type { StoredRows, TableColumn, TableLayout } from './layout.js'
import { mediaExtents, mediaCell } from './media-cell.js'

type Conversion = (stored: RawValue, file: number) => RawValue | Promise<RawValue>

type Values = RawValue[] | Promise<RawValue[]>

/** The stored columns that a list of fields needs, and how to make each field from them. */
interface Selection {
  fields: readonly string[]
  columns: number[]
  /** Whether any of them has a type or labels from the config. */
  converts: boolean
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

function holdsPaths({ cast, field }: TableColumn): boolean {
  return (cast === 'image' || cast === 'audio') && field.kind === 'text'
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
  const columns = [...slots.keys()]
  const converts = columns.some((column) => table.columns[column].labels ?? table.columns[column].cast)
  return { fields: [...fields], columns, converts, makers }
}

function areSame(names: readonly string[], others: readonly string[]): boolean {
  for (let at = 0; at < names.length; at++) if (names[at] !== others[at]) return false
  return names.length === others.length
}

/** Applies the config's types, labels, fills and features to a format's stored rows. */
export function tableReader(table: TableLayout, rows: StoredRows): SampleReader {
  const { files } = table
  const starts = runStarts(files.map((file) => file.rows))
  const conversions = table.columns.map((column) => conversionOf(column, table))
  const fills = table.columns.map((column, at) => fillOf(column, table.fields[at]))
  const positions = new Map(table.columns.map(({ field }, at) => [field.name, at]))
  const holdsJson = table.fields.some(({ kind }) => kind === 'json')
  let latest = select(table, positions, [])

  const selectionOf = (fields: readonly string[]): Selection =>
    areSame(fields, latest.fields) ? latest : (latest = select(table, positions, fields))

  const withFills = ({ columns }: Selection, values: RawValue[]): RawValue[] => {
    for (let slot = 0; slot < columns.length; slot++) values[slot] ??= fills[columns[slot]]
    return values
  }

  const assemble = ({ fields, makers }: Selection, values: RawValue[]): RawSample => {
    const sample: RawSample = {}
    for (let at = 0; at < fields.length; at++) putMember(sample, fields[at], makers[at](values))
    return holdsJson ? spelledAs(values, sample) : sample
  }

  const convert = (selection: Selection, values: RawValue[], file: number, row: number): Values => {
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
        const { name, kind } = table.fields[column]
        if (kind === 'json' && Number.isInteger(value) && /[.e]/i.test(castText(values[slot]))) noteFloat(values, name)
        if (value instanceof Promise) (pending ??= []).push(value.then((read) => (values[slot] = read), fail))
        else values[slot] = value
      } catch (error) {
        // Nobody will wait for the reads already begun.
        if (pending) void Promise.allSettled(pending)
        fail(error)
      }
    }
    return pending ? Promise.all(pending).then(() => withFills(selection, values)) : withFills(selection, values)
  }

  const convertLater = (selection: Selection, values: Promise<RawValue[]>, file: number, row: number): Values =>
    values.then((read) => convert(selection, read, file, row))

  const readColumns = (selection: Selection, index: number): Values => {
    const file = runAt(starts, index)
    const row = index - starts[file]
    const values = rows.read(file, row, selection.columns)
    if (!Array.isArray(values)) return convertLater(selection, values, file, row)
    return selection.converts ? convert(selection, values, file, row) : withFills(selection, values)
  }

  return {
    read(index, fields) {
      const selection = selectionOf(fields)
      const values = readColumns(selection, index)
      return Array.isArray(values) ? assemble(selection, values) : values.then((read) => assemble(selection, read))
    },
    valuesOf(fields) {
      const selection = select(table, positions, fields)
      const arePlain =
        selection.columns.length === fields.length && !table.features.some(({ name }) => fields.includes(name))
      return arePlain ? (index) => readColumns(selection, index) : undefined
    },
    async extents(index, fields) {
      const { columns } = selectionOf(fields)
      const file = runAt(starts, index)
      const own = (await rows.extents?.(file, index - starts[file], columns)) ?? []
      const paths = columns.filter((column) => holdsPaths(table.columns[column]))
      const names = paths.length > 0 ? await rows.read(file, index - starts[file], paths) : []
      const beside = (name: string): Extent[] => mediaExtents(name, [parentOf(files[file].path), table.root])
      return own.concat(names.flatMap((name) => (typeof name === 'string' ? beside(name) : [])))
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
