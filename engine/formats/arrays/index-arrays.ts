import { fingerprintOf } from '../../dataset/column-reader.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { memoryLimit } from '../../runtime/memory.js'
import { labelField } from '../fields.js'
import type { IndexContext, IndexedData } from '../format.js'
import { checkShards, groupBySplit } from '../splits.js'
import type { DataFile } from '../../storage/file-ref.js'
import { withBytes } from '../../storage/storage.js'
import { derivedFile } from '../../storage/cache/unpack.js'
import { arrange, checkUnsplit, rowCount, type Column, type Part } from './arrange.js'
import type { Found, NamedArray } from './named-array.js'
import { NPY_ENDING, stemOf } from './npy-files.js'
import { ARRAY_READER, type ArrayColumn, type ArraysState } from './reader.js'
import { loadColumn, rowBlocks, rowBytesOf } from './stored-array.js'

const MAX_LOADED_BYTES = 2 ** 30
/** Enough for labels, where the rest should stay on its server. */
const SKIMMED_BYTES = 2 ** 22
const FINGERPRINT_BYTES = 65_536
const LABEL_NAMES = /^(y|labels?|targets?|class(es)?)$/i

function fieldOf({ field: name, parts: [{ dtype, shape, characters }] }: Column): Field {
  const row = shape.slice(1)
  if (characters !== undefined) {
    if (row.length > 0) return { name, kind: 'json', dtype: null, shape: [] }
    return dtype === 'uint8'
      ? { name, kind: 'bytes', dtype: 'bytes', shape: [] }
      : { name, kind: 'text', dtype: 'string', shape: [] }
  }
  // Labels batch as int64, and an array keeps its dtype, so only an int64 array can be one.
  if (row.length === 0 && dtype === 'int64' && LABEL_NAMES.test(name)) return labelField(name)
  return { name, kind: row.length === 0 ? 'number' : 'tensor', dtype, shape: row }
}

function sizeOf(part: Part): number {
  return part.shape[0] * rowBytesOf(part)
}

/** A row of a Fortran array is scattered over the whole file, so one that stays on disk is rewritten in the cache. */
async function inRowOrder(part: Part, { report }: IndexContext): Promise<Part> {
  if (!part.fortran) return part
  const file = await derivedFile(part.file, `rows of ${part.name}`, async function* (source) {
    let done = 0
    for await (const block of rowBlocks(source, part)) {
      report({ label: `Reordering ${part.key}`, done: (done += block.length), total: sizeOf(part) })
      yield block
    }
  })
  return { ...part, file, offset: 0, fortran: false, bigEndian: false }
}

async function fingerprintColumns(fields: Field[], columns: Column[]): Promise<string> {
  const parts = columns.flatMap((column) => column.parts)
  const ends: Uint8Array[] = []
  for (const part of parts) {
    const length = Math.min(FINGERPRINT_BYTES, sizeOf(part))
    await withBytes(part.file, async (source) => {
      ends.push(await source.read(part.offset, length), await source.read(part.offset + sizeOf(part) - length, length))
    })
  }
  return fingerprintOf([fields, parts.map(({ shape }) => shape)], ends)
}

/** Indexes files of arrays. As many as fit a budget are loaded into shared memory, and the rest are read in place. */
export async function indexArrays(
  context: IndexContext,
  list: (file: DataFile) => Promise<NamedArray[]>,
): Promise<IndexedData> {
  const found: Found[] = []
  const areFields = context.keys.every((key) => NPY_ENDING.test(key))
  const groups = groupBySplit(context)
  const inSplits = new Set([...groups.values()].flat())
  if (areFields) checkUnsplit(context.keys.filter((key) => !inSplits.has(key)).map(stemOf), context)
  for (const [split, keys] of groups) {
    if (!areFields) checkShards(keys, context)
    for (const key of keys) for (const array of await list(context.file(key))) found.push({ ...array, key, split })
  }
  let budget = context.skims ? SKIMMED_BYTES : Math.min(MAX_LOADED_BYTES, memoryLimit() / 4)

  async function place({ field, parts }: Column): Promise<ArrayColumn> {
    const size = parts.reduce((sum, part) => sum + sizeOf(part), 0)
    if (size <= budget && parts.every(({ characters }) => characters === parts[0].characters)) {
      budget -= size
      return { field, parts, loaded: await loadColumn(parts, context.report) }
    }
    const ordered: Part[] = []
    for (const part of parts) ordered.push(await inRowOrder(part, context))
    return { field, parts: ordered }
  }

  const splits = new Map<string, DatasetDescription<ArraysState>>()
  const files = new Map<string, string[]>()
  const arranged = arrange(found, context)
  const splitsShareFiles = arranged.size > new Set(found.map(({ split }) => split)).size
  for (const [split, columns] of arranged) {
    const fields = columns.map(fieldOf)
    const state: ArraysState = { columns: [], sharedSplit: splitsShareFiles ? split : undefined }
    for (const column of columns) state.columns.push(await place(column))
    const fingerprint = await fingerprintColumns(fields, columns)
    splits.set(split, { reader: ARRAY_READER, state, length: rowCount(columns[0].parts), fields, fingerprint })
    files.set(split, [...new Set(columns.flatMap(({ parts }) => parts.map(({ key }) => key)))])
  }
  return { splits: Object.fromEntries(splits), files: Object.fromEntries(files) }
}
