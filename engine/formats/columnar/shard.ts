import type { ByteSource } from '../../storage/byte-source.js'
import type { ColumnType } from './column-type.js'
import type { Vector } from './vector.js'

export interface ShardColumn {
  name: string
  type: ColumnType
  /** The shape of the tensor that each of its flat lists stands for. */
  shape?: number[]
  /** Whether the file's own counts prove that no list holds a null. */
  dense: boolean
}

/** What Parquet and Arrow files have in common: columns, stored in groups of rows. */
export interface ShardIndex<Detail = unknown> {
  columns: ShardColumn[]
  /** Never zero. */
  groupRows: Float64Array
  /** About how many bytes each column takes once decoded, for one group after another. */
  chunkBytes: Float64Array
  /** Hugging Face's description of the columns, as JSON. */
  huggingFace?: string
  checksum: number
  detail: Detail
}

/** A run of one column's rows, counted from the start of their group. */
export interface Piece {
  start: number
  end: number
  /** About how many bytes it takes once decoded. */
  bytes: number
}

export interface ChunkDecoder {
  /** Up to `count` pieces that can each be decoded without the rest. */
  cut(group: number, column: number, whole: Piece, count: number): Promise<Piece[]>
  decode(group: number, column: number, piece: Piece): Promise<Vector>
  /** Where a chunk lies in the file. */
  ranges(group: number, column: number): Promise<{ offset: number; length: number }[]>
}

/** The two modules of a container format. Only the decoder's is loaded by the loader's workers. */
export interface Container<Detail> {
  /** The kind of its cached index. */
  kind: string
  indexShard(source: ByteSource): Promise<ShardIndex<Detail>>
  /** A module that exports `chunkDecoder`. */
  decoder: URL
}

export interface DecoderModule {
  chunkDecoder(source: ByteSource, shard: ShardIndex): ChunkDecoder
}
