import { threadId } from 'node:worker_threads'
import type { SampleReader } from '../../dataset/description.js'
import type { RawValue, Value } from '../../dataset/sample.js'
import { BatchscopeError, type ErrorCode } from '../../errors/errors.js'
import { memoryLimit } from '../../runtime/memory.js'
import { runAt, runStarts } from '../runs.js'
import { openBytes } from '../../storage/storage.js'
import type { StoredRows, TableLayout } from '../table/layout.js'
import { cellError, tableReader } from '../table/table-reader.js'
import { loadChunk, type ChunkStore } from './chunk-store.js'
import { check, placeFault } from './faults.js'
import { packedSize } from './packing.js'
import type { ChunkDecoder, DecoderModule, ShardIndex } from './shard.js'
import { columnReader, type SlotReader } from './values.js'
import type { Vector } from './vector.js'

/** A column's position in one file, or the value that the file's folder gives to all its rows. */
export type ColumnOrigin = number | { constant: Value }

export interface ColumnarState {
  decoder: string
  /** One of each for each file. */
  shards: ShardIndex[]
  origins: ColumnOrigin[][]
  /** Absent when the columns in use do not fit in memory. */
  store?: ChunkStore
  /** Whether each column is kept in the store. */
  stored: boolean[]
}

/** One thread's readers for a row group's columns, and the memory that they hold outside the store. */
interface OpenGroup {
  readers: (SlotReader | undefined)[]
  privateBytes: number
}

const PRIVATE_BYTES = 128 * 2 ** 20
/** The default window of `blockShuffle`, and one more. They are kept past the budget, while memory allows. */
const WINDOW_GROUPS = 5
const LASTING_CODES: ErrorCode[] = ['DATA_CORRUPT', 'FORMAT_UNSUPPORTED', 'LIMIT_EXCEEDED']

export async function decodeChunk(
  decode: ChunkDecoder,
  shard: ShardIndex,
  file: string,
  group: number,
  column: number,
): Promise<Vector> {
  try {
    const vector = await decode(group, column)
    check(vector.length === shard.groupRows[group], `there are ${vector.length} rows, not ${shard.groupRows[group]}`)
    return vector
  } catch (error) {
    throw placeFault(error, file, `column "${shard.columns[column].name}" of row group ${group}`)
  }
}

/** A chunk that is damaged stays so. Decoding it again for each of its rows would stall a run that skips errors. */
function lastingFailure(error: unknown): SlotReader {
  if (!(error instanceof BatchscopeError) || !LASTING_CODES.includes(error.code)) throw error
  return () => {
    throw error
  }
}

export function openRows({
  table,
  decoder,
  shards,
  origins,
  store,
  stored,
}: ColumnarState & { table: TableLayout }): StoredRows {
  const sources = table.files.map(openBytes)
  const decoders: ChunkDecoder[] = []
  const firstGroups = runStarts(shards.map(({ groupRows }) => groupRows.length))
  const firstRows = shards.map(({ groupRows }) => runStarts([...groupRows]))
  const groups: (OpenGroup | undefined)[] = []
  /** Groups that hold private memory, least recently used first. */
  const recent = new Set<number>()
  const budget = Math.min(PRIVATE_BYTES, memoryLimit() / 16)
  const windowBudget = Math.max(PRIVATE_BYTES, memoryLimit() / 8)
  let privateBytes = 0
  let latest = -1

  const touch = (id: number): void => {
    latest = id
    recent.delete(id)
    recent.add(id)
    for (const oldest of recent) {
      if (oldest === id || privateBytes <= (recent.size > WINDOW_GROUPS ? budget : windowBudget)) break
      privateBytes -= groups[oldest]!.privateBytes
      groups[oldest] = undefined
      recent.delete(oldest)
    }
  }

  const openColumn = async (open: OpenGroup, file: number, group: number, column: number): Promise<SlotReader> => {
    const origin = origins[file][column]
    if (typeof origin !== 'number') return () => origin.constant
    const shard = shards[file]
    decoders[file] ??= ((await import(decoder)) as DecoderModule).chunkDecoder(sources[file], shard)
    const decode = (): Promise<Vector> => decodeChunk(decoders[file], shard, sources[file].name, group, origin)
    const chunk = (firstGroups[file] + group) * stored.length + column
    const { vector, shared } =
      store && stored[column]
        ? await loadChunk(store, chunk, shard.chunkBytes[group * shard.columns.length + origin], decode)
        : { vector: await decode(), shared: false }
    const size = shared ? 0 : packedSize(vector)
    open.privateBytes += size
    privateBytes += size
    const { field, cast } = table.columns[column]
    return columnReader(shard.columns[origin].type, vector, field, cast === 'image' || cast === 'audio')
  }

  const read = (file: number, row: number, columns: readonly number[]): RawValue[] | Promise<RawValue[]> => {
    const group = runAt(firstRows[file], row)
    const id = firstGroups[file] + group
    const open = (groups[id] ??= { readers: [], privateBytes: 0 })
    if (open.privateBytes > 0 && id !== latest) touch(id)
    const values = new Array<RawValue>(columns.length)
    for (let at = 0; at < columns.length; at++) {
      const reader = open.readers[columns[at]]
      if (!reader) return readAfterOpening(open, file, group, row, columns)
      try {
        values[at] = reader(row - firstRows[file][group])
      } catch (error) {
        throw cellError(error, sources[file].name, row, table.columns[columns[at]].field.name)
      }
    }
    return values
  }

  const readAfterOpening = async (
    open: OpenGroup,
    file: number,
    group: number,
    row: number,
    columns: readonly number[],
  ): Promise<RawValue[]> => {
    // Threads start at different columns, so that they share the work on a group and do not queue for it.
    const first = threadId % columns.length
    try {
      for (const column of [...columns.slice(first), ...columns.slice(0, first)]) {
        open.readers[column] ??= await openColumn(open, file, group, column).catch(lastingFailure)
      }
    } finally {
      if (open.privateBytes > 0) touch(firstGroups[file] + group)
    }
    return read(file, row, columns)
  }

  return {
    read,
    close() {
      for (const source of sources) source.close()
    },
  }
}

export function createReader(state: ColumnarState & { table: TableLayout }): SampleReader {
  return tableReader(state.table, openRows(state))
}
