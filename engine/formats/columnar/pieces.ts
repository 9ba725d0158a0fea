import { threadMemory } from '../../runtime/memory.js'
import { collectGarbage } from '../../runtime/reclaim.js'
import { pieceLimit, SMALL_BYTES } from '../table/budget.js'
import { check, checkMemory, placeFault } from './faults.js'
import type { ChunkDecoder, Piece, ShardIndex } from './shard.js'
import type { Vector } from './vector.js'

/* A large row group is decoded a run of rows at a time, so that reading a few rows takes little time and memory. */

/** What the pieces of one run of rows take together. */
const RUN_BYTES = 2 ** 23
const SMALLEST_PIECE_BYTES = 2 ** 18
const MAX_PIECES = 1024
/** Finding a row among lists costs a pass over them, so groups up to this size stay whole where memory allows. */
const WHOLE_GROUP_BYTES = 2 ** 26

/** The stored, the decompressed and the joined bytes all exist at once. */
const COPIES = 3

let uncollectedBytes = 0

/** Left alone, V8 lets each thread's dead buffers pile up to more than a small share of memory. */
function makeWayFor(bytes: number): void {
  if ((uncollectedBytes += bytes) <= SMALL_BYTES || uncollectedBytes <= threadMemory() / 4) return
  collectGarbage()
  uncollectedBytes = bytes
}

export function wholeGroupLimit(): number {
  return Math.min(WHOLE_GROUP_BYTES, pieceLimit() / 2)
}

/** For each column of a group, the most pieces that it is cut into. */
export function pieceCounts({ chunkBytes, columns }: ShardIndex, group: number, wholeBytes: number): number[] {
  const sizes = [...chunkBytes.subarray(group * columns.length, (group + 1) * columns.length)]
  const total = sizes.reduce((sum, bytes) => sum + bytes, 0)
  const runs = total > wholeBytes ? Math.min(MAX_PIECES, total / Math.min(RUN_BYTES, wholeBytes / 3)) : 1
  return sizes.map((bytes) => Math.ceil(Math.min(runs, bytes / SMALLEST_PIECE_BYTES)))
}

/** One column of one row group. Its errors say where it is. */
export class Chunk {
  constructor(
    private readonly decoder: ChunkDecoder,
    private readonly shard: ShardIndex,
    private readonly file: string,
    private readonly group: number,
    private readonly column: number,
  ) {}

  /** At most `count` pieces, which cover its rows in order. */
  async cut(count: number): Promise<Piece[]> {
    const { shard, group, column } = this
    const whole = {
      start: 0,
      end: shard.groupRows[group],
      bytes: shard.chunkBytes[group * shard.columns.length + column],
    }
    return count > 1 ? this.placed(() => this.decoder.cut(group, column, whole, count)) : [whole]
  }

  /** `heldBytes` is what the thread must keep meanwhile, for the other columns of the same row. */
  decode(piece: Piece, heldBytes = 0): Promise<Vector> {
    return this.placed(async () => {
      checkMemory(heldBytes + COPIES * piece.bytes)
      makeWayFor(COPIES * piece.bytes)
      const vector = await this.decoder.decode(this.group, this.column, piece)
      check(
        vector.length === piece.end - piece.start,
        `there are ${vector.length} rows, not ${piece.end - piece.start}`,
      )
      return vector
    })
  }

  private placed<T>(work: () => Promise<T>): Promise<T> {
    return work().catch((error: unknown) => {
      throw placeFault(error, this.file, `column "${this.shard.columns[this.column].name}" of row group ${this.group}`)
    })
  }
}
