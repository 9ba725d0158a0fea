import path from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { Gunzip, InflateRaw } from 'node:zlib'
import { BatchscopeError, messageOf, rethrowUnlessSampleFault } from '../errors/errors.js'
import { formatBytes } from '../errors/wording.js'
import type { Progress } from '../runtime/task.js'
import { readChunks, type ByteSource } from './byte-source.js'
import { corruptError, truncatedError } from './data-errors.js'
import { limitError, unpackedLimit } from './limits.js'

export const INFLATE_OPTIONS = { chunkSize: 2 ** 18 }

export function checkUnpackedSize(file: string, packedBytes: number, unpackedBytes: number): void {
  const limit = unpackedLimit(packedBytes)
  if (unpackedBytes <= limit) return
  throw limitError(
    file,
    `${formatBytes(packedBytes)} of compressed data unpacks to more than the limit of ${formatBytes(limit)}`,
    'If you trust the file, unpack it yourself, or set BATCHSCOPE_MAX_UNPACKED to a number of bytes.',
  )
}

/** Streams a range of `source` through zlib, within the limit on unpacked size. */
export async function* inflateChunks(
  source: ByteSource,
  [start, end]: [number, number],
  inflater: Gunzip | InflateRaw,
  report?: (update: Progress) => void,
): AsyncGenerator<Uint8Array> {
  const label = `Unpacking ${path.basename(source.name)}`
  // A failure on either side also ends the loop below, which reports it.
  pipeline(Readable.from(readChunks(source, start, end), { highWaterMark: 1 }), inflater).catch(() => undefined)
  let size = 0
  try {
    for await (const chunk of inflater as AsyncIterable<Buffer>) {
      // Measured against what has been read so far, so that a large bomb is refused as soon as a small one.
      checkUnpackedSize(source.name, inflater.bytesWritten, (size += chunk.length))
      report?.({ label, done: inflater.bytesWritten, total: end - start })
      yield chunk
    }
  } catch (error) {
    rethrowUnlessSampleFault(error)
    if (error instanceof BatchscopeError) throw error
    if ((error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR') {
      throw truncatedError(source.name, 'its compressed data ends early')
    }
    throw corruptError(source.name, `its compressed data is damaged (${messageOf(error)})`)
  }
}
