import { BatchscopeError } from '../../errors/errors.js'
import { formatShape, listOf, plural } from '../../errors/wording.js'
import { sameShape } from '../../tensor/shape.js'
import { ambiguousError } from '../../storage/data-errors.js'
import type { IndexContext } from '../format.js'
import { leftOut } from '../../storage/listing/walk.js'
import { appendTo, inSplitOrder, splitInName } from '../splits.js'
import { UNNAMED_FIELD, type Found } from './named-array.js'
import { inPairingOrder, nameByFiles } from './npy-files.js'
import type { StoredArray } from './stored-array.js'

export interface Part extends StoredArray {
  key: string
  name: string
}

/** The arrays that make one field, end to end. */
export interface Column {
  field: string
  parts: Part[]
}

/** Arrays that are about a whole dataset, and so have no row for each sample. */
const ABOUT_DATASET = /^((\w+_)?(names|mean|std|classes)|vocab(ulary)?|categories)$/i

export function rowCount(parts: readonly StoredArray[]): number {
  return parts.reduce((sum, { shape }) => sum + shape[0], 0)
}

function rowsOf({ array }: Found): number | undefined {
  return array instanceof BatchscopeError ? undefined : array.shape[0]
}

/** Arrays with no split beside some with one. A sample could need them, unless the config or their names say not. */
export function checkUnsplit(names: string[], { root, options }: IndexContext): void {
  const needed = options.fields ? [] : names.filter((name) => !ABOUT_DATASET.test(name))
  if (needed.length === 0) return
  const cause = `some arrays are named after splits, but not ${listOf(needed)}`
  throw ambiguousError(root, cause, 'List the arrays that you want in "dataset.fields", or name each after its split.')
}

/** Keras saves all splits in one file, as `x_train`, `y_train`, `x_test` and `y_test`. */
function splitByArrayNames(found: Found[], context: IndexContext): (Found & { field: string })[] {
  const mentions = found.map(({ name }) => splitInName(name))
  const unsplit = found.filter((_, at) => !mentions[at])
  const severalSplits = new Set(mentions.flatMap((mention) => mention?.split ?? [])).size > 1
  // A `train_mask` and a `test_mask` as long as everything else are columns of one table.
  const oneTable = unsplit.length > 0 && new Set(found.map(rowsOf).filter((rows) => rows !== undefined)).size === 1
  if (!severalSplits || oneTable) return found.map((one) => ({ ...one, field: one.name }))
  const names = unsplit.map(({ name }) => name)
  checkUnsplit(
    unsplit.filter((one) => rowsOf(one) !== undefined).map(({ name }) => name),
    context,
  )
  leftOut(names, 'array with no split in its name', 'arrays with no split in their names').forEach(context.warn)
  return found.flatMap((one, at) => {
    const mention = mentions[at]
    return mention ? { ...one, split: mention.split, field: mention.rest.replace(/^\/|\/$/g, '') || UNNAMED_FIELD } : []
  })
}

function describePart({ key, name, dtype, shape }: Part): string {
  return `${name ? `"${name}" in ` : ''}${key} is ${dtype} ${formatShape(shape)}`
}

function checkAlike({ parts }: Column, root: string): void {
  const [first] = parts
  const odd = parts.find(
    ({ dtype, shape, characters }) =>
      dtype !== first.dtype ||
      !sameShape(shape.slice(1), first.shape.slice(1)) ||
      (characters === undefined) !== (first.characters === undefined),
  )
  if (odd)
    throw ambiguousError(
      root,
      `${describePart(first)}, but ${describePart(odd)}`,
      'Open one file, or a glob of like files.',
    )
}

/** Shards of several arrays must agree file by file, or their rows would slip against each other. */
function rowPattern({ parts }: Column): string {
  return parts[0].name ? parts.map(({ key, shape }) => `${key}:${shape[0]}`).join() : String(rowCount(parts))
}

/** Keeps the columns that have one row for each sample. Only those about the whole dataset are left out unasked. */
function alignedColumns(columns: Column[], { root, options, warn }: IndexContext): Column[] {
  const groups = new Map<string, Column[]>()
  for (const column of columns) appendTo(groups, rowPattern(column), column)
  const wanted = [...groups.values()].filter((group) => group.some(({ field }) => options.fields?.includes(field)))
  const ofSamples = [...groups.values()].filter((group) => group.some(({ field }) => !ABOUT_DATASET.test(field)))
  const candidates = [wanted, ofSamples].find(({ length }) => length > 0) ?? [...groups.values()]
  const describe = (some: Column[]): string[] =>
    some.map(
      ({ field, parts }) =>
        `"${field}" (${plural(rowCount(parts), 'row')} in ${listOf(
          parts.map(({ key }) => key),
          2,
        )})`,
    )
  if (candidates.length !== 1) {
    const cause = `its arrays differ in their rows: ${listOf(describe(columns), 6)}`
    throw ambiguousError(
      root,
      cause,
      'Rows lie along the first axis. List arrays of one length in "dataset.fields", or open one file.',
    )
  }
  const others = wanted.length > 0 ? [] : describe(columns.filter((column) => !candidates[0].includes(column)))
  leftOut(others, 'array of another length', 'arrays of other lengths').forEach(warn)
  return candidates[0]
}

/** Sorts arrays into splits and fields. */
export function arrange(found: Found[], context: IndexContext): Map<string, Column[]> {
  const { root, options, warn } = context
  const filesNameSplits = context.stated !== undefined || new Set(found.map(({ split }) => split)).size > 1
  const asTheyAre = (): (Found & { field: string })[] => found.map((one) => ({ ...one, field: one.name }))
  const withFields = found.every(({ name }) => name === '')
    ? nameByFiles(found, context)
    : filesNameSplits
      ? asTheyAre()
      : splitByArrayNames(found, context)
  const splits = new Map<string, Map<string, Part[]>>()
  for (const { split, field, key, name, array } of withFields) {
    if (array instanceof BatchscopeError) {
      if (options.fields && !options.fields.includes(field)) continue
      const alternative = found.length > 1 ? ' Or list the other arrays in "dataset.fields".' : ''
      throw new BatchscopeError(array.code, array.message + alternative, array.details)
    }
    if (array.shape.length === 0) {
      const cause = `"${field}" is a single value, with no rows`
      if (found.length === 1) throw ambiguousError(array.file.path, cause, 'Save the samples along the first axis.')
      warn(`${cause}, and is left out.`)
      continue
    }
    if (!splits.has(split)) splits.set(split, new Map())
    appendTo(splits.get(split)!, field, { ...array, key, name })
  }
  return new Map(
    inSplitOrder(splits).map(([split, fields]) => {
      const columns = alignedColumns(
        [...fields].map(([field, parts]) => ({ field, parts })),
        context,
      )
      for (const column of columns) checkAlike(column, root)
      return [split, inPairingOrder(columns, root)]
    }),
  )
}
