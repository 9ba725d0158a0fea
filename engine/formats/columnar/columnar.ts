import { formatBytes } from '../../errors/wording.js'
import { memoryLimit } from '../../runtime/memory.js'
import { unsupportedError } from '../../storage/data-errors.js'
import type { IndexContext, IndexedData } from '../format.js'
import { runStarts } from '../runs.js'
import { appendTo, filesBySplit } from '../splits.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { withBytes } from '../../storage/storage.js'
import { unpacked } from '../../storage/cache/unpack.js'
import type { StoredColumn } from '../table/layout.js'
import { checkSameColumns, columnsInUse, describeTable, uniqueNames, type StoredSplit } from '../table/plan.js'
import { readsAtOnce } from '../../storage/ahead.js'
import { inOrder } from '../../runtime/in-order.js'
import { createChunkStore, type ChunkStore } from './chunk-store.js'
import { resolveColumn, type ColumnarContext, type ColumnCopy } from './column-fields.js'
import { openRows, type ColumnarState, type ColumnOrigin } from './columnar-reader.js'
import { placeFault } from './faults.js'
import { featuresOf } from './hugging-face.js'
import { partitionField, partitionsOf, partitionValue } from '../table/partitions.js'
import { pieceCounts, wholeGroupLimit } from './pieces.js'
import type { Container, DecoderModule, ShardIndex } from './shard.js'

interface OpenShard {
  file: DataFile
  shard: ShardIndex
  copies: Map<string, ColumnCopy>
}

/** All of Electron's buffers together stop near 15 GiB. */
const MAX_ELECTRON_BYTES = 6 * 2 ** 30

async function openShard<Detail>(
  saved: DataFile,
  container: Container<Detail>,
  context: IndexContext,
): Promise<OpenShard> {
  const file = await unpacked(saved, context.report)
  const shard = await cachedIndex({ kind: container.kind, files: [file] }, () =>
    withBytes(file, (source) => container.indexShard(source)).catch((error: unknown) => {
      throw placeFault(error, file.path, 'its metadata')
    }),
  )
  if (shard.columns.length === 0) throw unsupportedError(file.path, 'it has no columns', 'Choose other data.')
  const featureOf = await featuresOf(file.key, shard.huggingFace, context)
  const names = uniqueNames(
    shard.columns.map(({ name }) => name),
    context.warn,
  )
  const copies = shard.columns.map((column, position): [string, ColumnCopy] => [
    names[position],
    { file, shard, position, column, feature: featureOf(column.name) },
  ])
  return { file, shard, copies: new Map(copies) }
}

/** Reserves shared memory for the columns in use, or says what to do when they do not fit. */
function reserveStore(
  split: string,
  { shards, origins, stored, piecesEach }: ColumnarState,
  { warn }: IndexContext,
): ChunkStore | undefined {
  let [groups, total, largest] = [0, 0, 0]
  shards.forEach(({ groupRows, chunkBytes, columns }, file) => {
    const used = origins[file].filter(
      (origin, column): origin is number => stored[column] && typeof origin === 'number',
    )
    for (let group = 0; group < groupRows.length; group++, groups++) {
      for (const position of used) {
        const bytes = chunkBytes[group * columns.length + position]
        total += bytes
        largest = Math.max(largest, bytes)
      }
    }
  })
  const budget = Math.min(memoryLimit() / 2, process.versions.electron ? MAX_ELECTRON_BYTES : Infinity)
  const store = total <= budget ? createChunkStore(groups * stored.length * piecesEach, total, largest) : undefined
  if (store) return store
  warn(
    `Split "${split}" takes about ${formatBytes(total)} once decoded, and does not fit in the ${formatBytes(budget)} ` +
      'of memory set aside for it, so a full shuffle decodes many rows for every sample. ' +
      'Load fewer "dataset.fields", or set "sampler" to { "kind": "blockShuffle" }, which needs room for a few row groups.',
  )
  return undefined
}

async function describeSplit(
  split: string,
  open: OpenShard[],
  everywhere: Map<string, ColumnCopy[]>,
  decoder: string,
  context: ColumnarContext,
): Promise<StoredSplit<ColumnarState>> {
  const files = open.map(({ file, shard }) => ({ ...file, rows: shard.groupRows.reduce((sum, rows) => sum + rows, 0) }))
  const names = open.map(({ file, copies }) => [...new Set([...copies.keys(), ...partitionsOf(file.key).keys()])])
  checkSameColumns(context, files, names)
  const columns: StoredColumn[] = []
  for (const name of names[0]) {
    const own = open.flatMap(({ copies }) => copies.get(name) ?? [])
    const inFolders = own.length === 0
    columns.push(
      inFolders
        ? { field: partitionField(name, context.keys) }
        : await resolveColumn(name, own, everywhere.get(name)!, context),
    )
  }
  const origins = open.map(({ file, copies }) =>
    columns.map(
      ({ field }): ColumnOrigin => copies.get(field.name)?.position ?? { constant: partitionValue(file.key, field) },
    ),
  )
  const shards = open.map(({ shard: { huggingFace, ...shard } }) => shard)
  const wholeBytes = wholeGroupLimit()
  const counts = shards.flatMap((shard) =>
    Array.from(shard.groupRows, (_, group) => Math.max(...pieceCounts(shard, group, wholeBytes))),
  )
  const piecesEach = counts.reduce((most, count) => Math.max(most, count), 1)
  const stored = names[0].map(columnsInUse(context.options))
  const state: ColumnarState = { decoder, shards, origins, stored, wholeBytes, piecesEach }
  state.store = reserveStore(split, state, context)
  const blocks = runStarts(shards.flatMap(({ groupRows }) => [...groupRows]))
  return { files, columns, state, blocks, checksums: shards.map(({ checksum }) => checksum) }
}

export async function indexColumnar<Detail>(container: Container<Detail>, context: IndexContext): Promise<IndexedData> {
  const opened = new Map<string, OpenShard[]>()
  const everywhere = new Map<string, ColumnCopy[]>()
  let done = 0
  for (const [split, files] of filesBySplit(context)) {
    for await (const shard of inOrder(files, readsAtOnce(context.root), (file) =>
      openShard(file, container, context),
    )) {
      context.report({ label: 'Indexing shards', done: ++done, total: context.keys.length })
      appendTo(opened, split, shard)
      for (const [name, copy] of shard.copies) appendTo(everywhere, name, copy)
    }
  }
  const decoder = container.decoder.href
  const decoding = { ...context, ...((await import(decoder)) as DecoderModule) }
  const splits = new Map<string, StoredSplit<ColumnarState>>()
  for (const [split, shards] of opened)
    splits.set(split, await describeSplit(split, shards, everywhere, decoder, decoding))
  return describeTable(context, { reader: new URL('./columnar-reader.js', import.meta.url), openRows }, splits)
}
