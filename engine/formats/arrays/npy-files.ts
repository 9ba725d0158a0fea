import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { ambiguousError } from '../../storage/data-errors.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import type { IndexContext } from '../format.js'
import { appendTo, checkShards, splitInName } from '../splits.js'
import { UNNAMED_FIELD, type Found } from './named-array.js'

/* An npy file is a field, named by its stem without the split. Stems that differ only in a number are its shards. */

export const NPY_ENDING = /\.npy(\.gz|\.zstd?)?$/i
const SHARD_NUMBER = /[-_.]?(\d+)(-of-\d+)?$/
/** Counted from zero, padded, or called so. `x1` and `x2` may as well be the two inputs of one sample. */
const PLAINLY_A_SHARD = /(?<!\d)0\d*$|-of-\d+$|(^|part|shard|chunk|batch)[-_.]?\d+$/i
const MAX_LIKELY_INPUTS = 3

export function stemOf(key: string): string {
  return path.posix.basename(key).replace(NPY_ENDING, '')
}

function withoutSplit(stem: string): string {
  return splitInName(stem)?.rest ?? stem
}

/** The field that a file is, or is a shard of. */
export function baseOf(stem: string): string {
  return withoutSplit(stem).replace(SHARD_NUMBER, '')
}

function checkOneFolder(found: Found[], root: string): void {
  const folders = [...new Set(found.map(({ key }) => path.posix.dirname(key)))]
  if (folders.length === 1) return
  const cause = `it has npy files in several folders (${listOf(folders, 2)}), and each file is a field, not a sample`
  throw ambiguousError(
    root,
    cause,
    'Open one file or folder. To make each file a sample, set "dataset.format" to "npy-folder".',
  )
}

/** Whether the numbered files of one split that share `base` are shards of it, and not fields of their own. */
function areShards(base: string, own: Found[], others: Found[], context: IndexContext): boolean {
  const { root, origin, options } = context
  const stems = own.map(({ key }) => withoutSplit(stemOf(key)))
  if (options.fields?.includes(base || UNNAMED_FIELD)) return true
  if (stems.some((stem) => options.fields?.includes(stem))) return false
  const rowsOf = ({ array }: Found): number => (array instanceof BatchscopeError ? NaN : array.shape[0])
  const rows = rowsOf(own[0])
  if (own.length === 1 || own.some((one) => rowsOf(one) !== rows)) return true
  // A field that is one file tells by its length: it has a row for each row of one file, or of them all.
  const lengths = others.filter(({ key }) => !SHARD_NUMBER.test(withoutSplit(stemOf(key)))).map(rowsOf)
  if (lengths.includes(rows * own.length)) return true
  const numbered = own.length > MAX_LIKELY_INPUTS || stems.some((stem) => PLAINLY_A_SHARD.test(stem))
  if (numbered) return true
  if (lengths.includes(rows)) return false
  if (origin !== 'folder') return true
  throw ambiguousError(
    root,
    `${listOf(stems)} may be shards of one field, or fields of their own`,
    `Set "dataset.fields" to ${JSON.stringify([base])} to join them, or to ${JSON.stringify(stems)} to keep them apart.`,
  )
}

export function nameByFiles(found: Found[], context: IndexContext): (Found & { field: string })[] {
  const stem = ({ key }: Found): string => (found.length > 1 ? withoutSplit(stemOf(key)) : stemOf(key))
  const baseFor = (one: Found): string => stem(one).replace(SHARD_NUMBER, '')
  const bySplit = new Map<string, Found[]>()
  const stemsByBase = new Map<string, Set<string>>()
  for (const one of found) {
    appendTo(bySplit, one.split, one)
    stemsByBase.set(baseFor(one), (stemsByBase.get(baseFor(one)) ?? new Set<string>()).add(stem(one)))
  }
  const fields = new Map<Found, string>()
  for (const all of bySplit.values()) {
    if (!context.stated) checkOneFolder(all, context.root)
    const byBase = new Map<string, Found[]>()
    for (const one of all) appendTo(byBase, baseFor(one), one)
    for (const [base, own] of byBase) {
      const keys = own.map(({ key }) => key)
      const repeated = own.length > new Set(own.map(stem)).size
      if (repeated || /\d-of-\d/.test(keys[0])) checkShards(keys, context)
      const joined = stemsByBase.get(base)!.size > 1 && areShards(base, own, all, context)
      if (joined && own.length > 1)
        context.warn(`Joined ${listOf(own.map(stem), 3)} along the first axis, as shards of one field.`)
      for (const one of own) fields.set(one, (joined ? base : stem(one)) || UNNAMED_FIELD)
    }
  }
  return found.map((one) => ({ ...one, field: fields.get(one)! }))
}

interface Shard {
  key: string
  name: string
  shape: number[]
}

function numberOf({ key }: Shard): number {
  return Number(SHARD_NUMBER.exec(withoutSplit(stemOf(key)))?.[1] ?? -1)
}

/** Two fields that lack different shards can still agree in length, and their rows would slip. */
function checkGaps(fields: Shard[][], root: string): void {
  const sharded = fields.filter(({ length }) => length > 1)
  const numbers = sharded.map((parts) => parts.map(numberOf).sort((a, b) => a - b))
  const uneven = numbers.findIndex((each) => new Set(each.slice(1).map((number, at) => number - each[at])).size > 1)
  if (uneven < 0 || new Set(numbers.map(String)).size === 1) return
  const cause = `the shards named like ${sharded[uneven][0].key} skip numbers, and those of another field differ`
  throw ambiguousError(
    root,
    cause,
    'Fetch the missing files, or open a pattern that names the same shards of each field.',
  )
}

/**
 * Files are listed as text sorts, with `x_10` before `x_2`. That pairs rows rightly only where every field is cut into
 * the same shards. Otherwise each field's shards go by their numbers, unless a pattern gave them an order.
 */
export function inPairingOrder<Column extends { parts: Shard[] }>(columns: Column[], root: string): Column[] {
  const fields = columns.map(({ parts }) => parts)
  const cuts = new Set(fields.map((parts) => parts.map((part) => `${numberOf(part)}:${part.shape[0]}`).join()))
  if (cuts.size === 1 || fields[0][0].name) return columns
  checkGaps(fields, root)
  return columns.map((column) => {
    const keys = column.parts.map(({ key }) => key)
    const isAsListed = sortByCodePoint([...keys]).every((key, at) => key === keys[at])
    return isAsListed ? { ...column, parts: column.parts.toSorted((a, b) => numberOf(a) - numberOf(b)) } : column
  })
}
