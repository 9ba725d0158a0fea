import { uninitialisedBytes } from '../runtime/memory.js'

const CHUNK_BYTES = 2 ** 20

/** Random access to one file's bytes. Every format reads through this, and through nothing else. */
export interface ByteSource {
  /** Names the file in errors. */
  readonly name: string
  readonly size: number
  /** Exactly `length` bytes, in `into` when that is given. A range past the end is a DATA_TRUNCATED error. */
  read(offset: number, length: number, into?: Uint8Array): Uint8Array | Promise<Uint8Array>
  close(): void
}

/** A range in order, each chunk in memory of its own. */
export async function* readChunks(
  source: ByteSource,
  start = 0,
  end = source.size,
  chunkBytes = CHUNK_BYTES,
): AsyncGenerator<Uint8Array> {
  for (let at = start; at < end; at += chunkBytes) yield await source.read(at, Math.min(chunkBytes, end - at))
}

/** The whole file in order, each chunk overwritten by the next. Mapping new memory takes longer than reading into it. */
export async function* passingChunks(source: ByteSource): AsyncGenerator<Uint8Array> {
  const into = uninitialisedBytes(Math.min(CHUNK_BYTES, source.size))
  for (let at = 0; at < source.size; at += into.length)
    yield await source.read(at, Math.min(into.length, source.size - at), into)
}
