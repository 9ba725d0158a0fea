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
  chunkBytes = 2 ** 20,
): AsyncGenerator<Uint8Array> {
  for (let at = start; at < end; at += chunkBytes) yield await source.read(at, Math.min(chunkBytes, end - at))
}
