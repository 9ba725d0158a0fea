import { threadId } from 'node:worker_threads'
import { noteFloat } from '../../dataset/as-written.js'
import type { SampleReader } from '../../dataset/description.js'
import type { RawValue, Value } from '../../dataset/sample.js'
import { BatchscopeError, type ErrorCode } from '../../errors/errors.js'
import { threadMemory } from '../../runtime/memory.js'
import { runAt, runStarts } from '../runs.js'
import { openBytes } from '../../storage/storage.js'
import type { StoredRows, TableLayout } from '../table/layout.js'
import { cellError, tableReader } from '../table/table-reader.js'
import { extentOf } from '../../storage/ahead.js'
import type { Extent } from '../../dataset/remote.js'
import { isStored, loadChunk, type ChunkStore } from './chunk-store.js'
import { packedSize } from './packing.js'
import { Chunk, pieceCounts } from './pieces.js'
import type { ChunkDecoder, DecoderModule, Piece, ShardIndex } from './shard.js'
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
  /** Larger row groups are decoded in pieces. */
  wholeBytes: number
  /** The places that the store has for each chunk. */
  piecesEach: number
}

/** One thread's hold on a piece. */
interface OpenPiece extends Piece {
  read?: SlotReader
  /** What it takes outside the store. */
  privateBytes: number
  /** The count of rows that the thread had read when it last needed this. */
  used: number
}

interface OpenChunk {
  starts: number[]
  pieces: OpenPiece[]
  load(piece: number, heldBytes: number): Promise<SlotReader>
}

const PRIVATE_BYTES = 128 * 2 ** 20
/** The default window of `blockShuffle`, and one more. They are kept past the budget, while memory allows. */
const WINDOW_GROUPS = 5
const LASTING_CODES: ErrorCode[] = ['DATA_CORRUPT', 'FORMAT_UNSUPPORTED', 'LIMIT_EXCEEDED']

/** A chunk that is damaged stays so. Decoding it again for each of its rows would stall a run that skips errors. */
function lastingFailure(error: unknown): SlotReader {
  if (!(error instanceof BatchscopeError) || !LASTING_CODES.includes(error.code)) throw error
  return () => {
    throw error
  }
}

function uncut(read: SlotReader): OpenChunk {
  return {
    starts: [0],
    pieces: [{ start: 0, end: 0, bytes: 0, privateBytes: 0, used: 0 }],
    load: () => Promise.resolve(read),
  }
}

export function openRows(state: ColumnarState & { table: TableLayout }): StoredRows {
  const { table, shards, origins, store, stored } = state
  const sources = table.files.map(openBytes)
  const decoders: ChunkDecoder[] = []
  const firstGroups = runStarts(shards.map(({ groupRows }) => groupRows.length))
  const firstRows = shards.map(({ groupRows }) => runStarts([...groupRows]))
  const groups: (OpenChunk | undefined)[][] = []
  /** The pieces that take private memory, and their row groups. */
  const held = new Map<OpenPiece, number>()
  const chunkExtents = new Map<number, Extent[]>()
  let [rowsRead, privateBytes] = [0, 0]

  /** Lets go of the pieces least recently used, but never of those of the current row. */
  const makeRoom = (): void => {
    // The rest of the thread's share is for decoding, and for what has yet to be collected.
    const most = threadMemory() / 6
    if (privateBytes <= Math.min(PRIVATE_BYTES, most)) return
    const newestFirst = [...held].sort(([a], [b]) => b.used - a.used)
    const window = new Set<number>()
    let bytes = 0
    for (const [piece, group] of newestFirst) {
      bytes += piece.privateBytes
      // Going well below the budget saves sorting again at the next piece.
      const budget = window.add(group).size > WINDOW_GROUPS ? 0.75 * Math.min(PRIVATE_BYTES, most) : most
      if (bytes <= budget || piece.used === rowsRead) continue
      privateBytes -= piece.privateBytes
      Object.assign(piece, { read: undefined, privateBytes: 0 })
      held.delete(piece)
    }
  }

  const decoderOf = async (file: number): Promise<ChunkDecoder> =>
    (decoders[file] ??= ((await import(state.decoder)) as DecoderModule).chunkDecoder(sources[file], shards[file]))

  /** All of a chunk's rows give the same objects, by which they are known for repeats. */
  const extents: StoredRows['extents'] = async (file, row, columns) => {
    const group = runAt(firstRows[file], row)
    const found: Extent[] = []
    for (const column of columns) {
      const [origin, chunk] = [origins[file][column], (firstGroups[file] + group) * stored.length + column]
      if (typeof origin !== 'number' || (state.piecesEach === 1 && store && isStored(store, chunk))) continue
      const ranges = chunkExtents.has(chunk) ? undefined : await (await decoderOf(file)).ranges(group, origin)
      if (ranges)
        chunkExtents.set(
          chunk,
          ranges.flatMap(({ offset, length }) => extentOf(table.files[file], offset, length)),
        )
      found.push(...chunkExtents.get(chunk)!)
    }
    return found
  }

  const openChunk = async (file: number, group: number, column: number, counts: number[]): Promise<OpenChunk> => {
    const origin = origins[file][column]
    if (typeof origin !== 'number') return uncut(() => origin.constant)
    const [shard, id] = [shards[file], firstGroups[file] + group]
    const chunk = new Chunk(await decoderOf(file), shard, sources[file].name, group, origin)
    const pieces = (await chunk.cut(counts[origin])).map((piece) => ({ ...piece, privateBytes: 0, used: 0 }))
    const load: OpenChunk['load'] = async (at, heldBytes) => {
      const piece = pieces[at]
      const decode = (): Promise<Vector> => chunk.decode(piece, heldBytes)
      const { vector, shared } =
        store && stored[column]
          ? await loadChunk(store, (id * stored.length + column) * state.piecesEach + at, piece.bytes, decode)
          : { vector: await decode(), shared: false }
      if (!shared) {
        privateBytes += piece.privateBytes = packedSize(vector)
        held.set(piece, id)
      }
      const { field, cast } = table.columns[column]
      return columnReader(shard.columns[origin].type, vector, field, cast === 'image' || cast === 'audio')
    }
    return { starts: pieces.map(({ start }) => start), pieces, load }
  }

  const read = (file: number, row: number, columns: readonly number[]): RawValue[] | Promise<RawValue[]> => {
    const group = runAt(firstRows[file], row)
    const slot = row - firstRows[file][group]
    const chunks = (groups[firstGroups[file] + group] ??= [])
    const values = new Array<RawValue>(columns.length)
    rowsRead++
    for (let at = 0; at < columns.length; at++) {
      const chunk = chunks[columns[at]]
      const piece = chunk?.pieces[runAt(chunk.starts, slot)]
      if (!piece?.read) return loadAndRead(file, row, group, columns)
      piece.used = rowsRead
      try {
        values[at] = piece.read(slot - piece.start)
        if (piece.read.isFloat?.(slot - piece.start)) noteFloat(values, table.columns[columns[at]].field.name)
      } catch (error) {
        throw cellError(error, sources[file].name, row, table.columns[columns[at]].field.name)
      }
    }
    return values
  }

  // Apart from `read`, whose variables its closure would otherwise put on the heap for every row.
  const loadAndRead = (file: number, row: number, group: number, columns: readonly number[]): Promise<RawValue[]> =>
    load(file, group, row - firstRows[file][group], columns).then(() => read(file, row, columns))

  const load = async (file: number, group: number, slot: number, columns: readonly number[]): Promise<void> => {
    const chunks = groups[firstGroups[file] + group]
    const counts = pieceCounts(shards[file], group, state.wholeBytes)
    // Threads start at different columns, so that they share the work on a group and do not queue for it.
    const first = threadId % columns.length
    let heldBytes = 0
    for (const column of [...columns.slice(first), ...columns.slice(0, first)]) {
      const chunk = (chunks[column] ??= await openChunk(file, group, column, counts).catch((error) =>
        uncut(lastingFailure(error)),
      ))
      const at = runAt(chunk.starts, slot)
      const piece = chunk.pieces[at]
      piece.used = rowsRead
      piece.read ??= await chunk.load(at, heldBytes).catch(lastingFailure)
      heldBytes += piece.privateBytes
    }
    makeRoom()
  }

  return {
    read,
    extents,
    close() {
      for (const source of sources) source.close()
    },
  }
}

export function createReader(state: ColumnarState & { table: TableLayout }): SampleReader {
  return tableReader(state.table, openRows(state))
}
