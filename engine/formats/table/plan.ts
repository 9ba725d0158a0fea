import type { DatasetConfig } from '../../dataset/options.js'
import type { ColumnTypeName } from '../../dataset/table-options.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field, Value } from '../../dataset/sample.js'
import { BatchscopeError, messageOf } from '../../errors/errors.js'
import { listOf, suggest } from '../../errors/wording.js'
import { isDType } from '../../tensor/dtype.js'
import { questionError } from '../question.js'
import type { IndexContext, IndexedData } from '../format.js'
import { keysBySplit } from '../splits.js'
import { digestOf } from '../../storage/cache/index-cache.js'
import { castField, castScalar, quoteValue } from './cast.js'
import { findLabels, fitsPinned, mapLabels, type FoundLabels } from './labels.js'
import type { FeatureField, StoredColumn, StoredRows, TableFile, TableLayout } from './layout.js'

/** One split, as its format indexed it. */
export interface StoredSplit<State extends object> {
  files: TableFile[]
  columns: StoredColumn[]
  /** What its reader needs beside the layout. */
  state: State
  /** A checksum of each file. */
  checksums: number[]
  blocks?: number[]
}

export interface TableFormat<State extends object> {
  reader: URL
  openRows: (state: State & { table: TableLayout }) => StoredRows
}

export function invalidSetting(key: string, problem: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', `"dataset.${key}" ${problem}`, { path: `dataset.${key}` })
}

/** Columns may be named `constructor` and the like. */
export function settingFor<T>(settings: Record<string, T> | undefined, name: string): T | undefined {
  return settings && Object.hasOwn(settings, name) ? settings[name] : undefined
}

/** The config's own markers of a missing value in one column. */
export function missingIn({ missing = [] }: Pick<DatasetConfig, 'missing'>, column: string): string[] {
  return Array.isArray(missing) ? missing : (settingFor(missing, column) ?? [])
}

/** Tells whether the config loads a column, as a field or inside a feature field. */
export function columnsInUse({ fields, features }: DatasetConfig): (name: string) => boolean {
  const used = new Set(fields?.flatMap((name) => settingFor(features, name) ?? name))
  // Which columns the boxes come from is not known yet.
  return (name) => !fields || used.has(name) || used.has('boxes')
}

/** The shards of one split must have the same columns, in any order. */
export function checkSameColumns({ root, options }: IndexContext, files: { key: string }[], names: string[][]): void {
  const first = new Set(names[0])
  const other = names.findIndex((own) => own.length !== first.size || own.some((name) => !first.has(name)))
  if (other < 0) return
  const own = new Set(names[other])
  const unshared = [...first, ...own].filter((name) => first.has(name) !== own.has(name))
  // Spark writes CSV parts with no header, so each first row is taken for one.
  const mayLackHeaders = options.header === undefined && own.size === first.size && unshared.length >= first.size
  throw questionError(
    root,
    `${files[0].key} and ${files[other].key} have different columns (${listOf(unshared)})`,
    mayLackHeaders ? [{ title: 'They have no header', dataset: { header: false } }] : [],
    `Open one file, or a glob of those that belong together: ${listOf(files.map(({ key }) => key))}.`,
  )
}

/** Repeats become `name.1`, `name.2`, as in pandas. */
export function uniqueNames(names: string[], warn?: IndexContext['warn']): string[] {
  const taken = new Set(names)
  const repeats = new Map<string, number>()
  return names.map((name) => {
    let repeat = repeats.get(name)
    if (repeat !== undefined) while (taken.has(`${name}.${++repeat}`));
    repeats.set(name, repeat ?? 0)
    if (repeat === undefined) return name
    taken.add(`${name}.${repeat}`)
    warn?.(`More than one column is named "${name}". The later ones are numbered: "${name}.1" and so on.`)
    return `${name}.${repeat}`
  })
}

function checkNames({ types = {}, fill = {}, features = {}, missing = [] }: DatasetConfig, columns: string[]): void {
  const check = (key: string, names: string[], known: string[]): void => {
    const lookup = new Set(known)
    const unknown = names.find((name) => !lookup.has(name))
    if (unknown === undefined) return
    throw invalidSetting(key, `names "${unknown}", and there is no such column.\n${suggest(unknown, known)}`)
  }
  check('types', Object.keys(types), columns)
  check('missing', Array.isArray(missing) ? [] : Object.keys(missing), columns)
  check('fill', Object.keys(fill), [...columns, ...Object.keys(features)])
  for (const [name, sources] of Object.entries(features)) {
    check(`features.${name}`, sources, columns)
    if (columns.includes(name)) throw invalidSetting(`features.${name}`, 'has the name of a column.\nRename it.')
  }
}

function fillValue(fill: number | string | boolean, { name, kind, dtype, classes = [] }: Field): Value {
  try {
    if (kind === 'text') return String(fill)
    if (kind === 'json') return fill
    if (kind === 'label' && classes.includes(fill as string)) return classes.indexOf(fill as string)
    if (kind === 'label') return castScalar(fill, 'int32')
    if (kind !== 'image' && kind !== 'audio' && isDType(dtype)) return castScalar(fill, dtype)
  } catch (error) {
    const fix =
      kind === 'label'
        ? 'Use a class name or a whole number.'
        : `Use a value that ${dtype} can hold, or change "dataset.types".`
    throw invalidSetting(`fill.${name}`, `does not fit its column: ${messageOf(error)}.\n${fix}`)
  }
  throw invalidSetting(`fill.${name}`, `cannot be ${quoteValue(fill)}: ${kind} has no stand-in.\nRemove it.`)
}

function applyType(table: TableLayout, at: number, type: ColumnTypeName): void {
  const stored = table.columns[at].field
  const field = castField(stored, type)
  if (!field) {
    const problem = `cannot be "${type}": the column holds ${stored.kind}s.\nChoose a numeric type, or remove it.`
    throw invalidSetting(`types.${stored.name}`, problem)
  }
  table.fields[at] = field
  if (field.kind !== stored.kind || field.dtype !== stored.dtype) table.columns[at].cast = type
}

function addFeatures(table: TableLayout, { features = {}, fill }: DatasetConfig): void {
  const kinds = new Map(table.fields.map(({ name, kind }) => [name, kind]))
  for (const [name, columns] of Object.entries(features)) {
    // A split that lacks one of the columns lacks the field.
    if (!columns.every((column) => kinds.has(column))) continue
    const other = columns.find((column) => kinds.get(column) !== 'number' && kinds.get(column) !== 'label')
    if (other !== undefined) {
      throw invalidSetting(
        `features.${name}`,
        `gathers "${other}", which holds ${kinds.get(other)}.\nLeave it out, or give it a numeric type or "label" in "dataset.types".`,
      )
    }
    const field: Field = { name, kind: 'tensor', dtype: 'float32', shape: [columns.length] }
    const feature: FeatureField = { name, columns, fill: fillValue(settingFor(fill, name) ?? NaN, field) as number }
    table.features.push(feature)
    table.fields.push(field)
  }
}

/** Gives each label column one class map for all splits, and returns the main one's classes. */
async function applyLabels(
  context: IndexContext,
  splits: { name: string; table: TableLayout; openRows: () => StoredRows }[],
): Promise<string[]> {
  const { classes: pinned } = context.options
  const tables = splits.toSorted((a, b) => Number(b.name === 'train') - Number(a.name === 'train'))
  const inUse = columnsInUse(context.options)
  const rank = (name: string): number => (inUse(name) ? 0 : 2) + (name === 'label' ? 0 : 1)
  const fields = tables.flatMap(({ table }) => table.fields.filter(({ kind }) => kind === 'label'))
  const names = [...new Set(fields.map(({ name }) => name))].sort((a, b) => rank(a) - rank(b))
  const columns = names.map((name) =>
    tables.flatMap(({ name: split, table, openRows }) => {
      const position = table.fields.findIndex((field) => field.name === name && field.kind === 'label')
      return position < 0
        ? []
        : [{ split, table, position, column: table.columns[position], files: table.files, openRows }]
    }),
  )
  const found: FoundLabels[] = []
  for (const parts of columns) found.push(await findLabels(parts, pinned, context))
  const main = pinned
    ? Math.max(
        0,
        found.findIndex((labels) => fitsPinned(labels, pinned)),
      )
    : 0
  // The config's classes settle no doubt about the other columns.
  for (const [at, parts] of columns.entries())
    if (pinned && at !== main) found[at] = await findLabels(parts, undefined, context)
  const maps = found.map((labels, at) => mapLabels(labels, at === main ? pinned : undefined, context.warn))
  maps.forEach(({ classes, labels }, at) =>
    columns[at].forEach(({ table, position }, part) => {
      table.fields[position].classes = classes
      table.columns[position].labels = labels[part]
    }),
  )
  return maps[main]?.classes ?? []
}

/** Applies the config's types, classes, fills and features to a table's splits. */
export async function describeTable<State extends object>(
  context: IndexContext,
  format: TableFormat<State>,
  splits: Map<string, StoredSplit<State>>,
): Promise<IndexedData> {
  const { options, root } = context
  checkNames(options, [
    ...new Set([...splits.values()].flatMap(({ columns }) => columns.map(({ field }) => field.name))),
  ])
  const tables = [...splits].map(([name, split]) => {
    const columns = split.columns.map((column) => ({ ...column }))
    const fields = columns.map(({ field }) => field)
    const table: TableLayout = { root, files: split.files, columns, features: [], fields }
    columns.forEach(({ field, declared }, at) => {
      const type = settingFor(options.types, field.name) ?? declared
      if (type) applyType(table, at, type)
    })
    const state = { ...split.state, table }
    return { name, split, table, state, openRows: () => format.openRows(state) }
  })
  const classes = await applyLabels(context, tables)
  const descriptions = tables.map(({ name, split, table, state }): [string, DatasetDescription] => {
    table.columns.forEach((column, at) => {
      const fill = settingFor(options.fill, column.field.name)
      if (fill !== undefined) column.fill = fillValue(fill, table.fields[at])
    })
    addFeatures(table, options)
    const lengths = split.files.map(({ rows }) => rows)
    const length = lengths.reduce((sum, rows) => sum + rows, 0)
    const fingerprint = digestOf([lengths, split.checksums])
    return [
      name,
      { reader: format.reader.href, state, length, fields: table.fields, fingerprint, blocks: split.blocks },
    ]
  })
  const files = keysBySplit(new Map(tables.map(({ name, table }) => [name, table.files])))
  return { splits: Object.fromEntries(descriptions), files, classes }
}
