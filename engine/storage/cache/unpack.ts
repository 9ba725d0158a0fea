import path from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { createGunzip, type Gunzip, type InflateRaw } from 'node:zlib'
import { BatchscopeError, messageOf, rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { formatBytes } from '../../errors/wording.js'
import { asBuffer, memoryLimit, sharedBytes } from '../../runtime/memory.js'
import type { Progress } from '../../runtime/task.js'
import type { ByteSource } from '../byte-source.js'
import { corruptError, truncatedError } from '../data-errors.js'
import { limitError, unpackedLimit } from '../limits.js'
import type { FileRef } from '../file-ref.js'
import { openBytes, readChunks, withBytes } from '../storage.js'
import { claimCopy, writeCopy } from './copies.js'
import { digestOf } from './index-cache.js'
import { zstdChunks } from './zstd.js'

const MEMORY_SEGMENT_BYTES = 2 ** 20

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

let bytesHeldInMemory = 0

async function holdInMemory(
  file: FileRef,
  chunks: AsyncIterable<Uint8Array>,
  reason: unknown,
): Promise<Partial<FileRef>> {
  const segments: Uint8Array[] = []
  let size = 0
  for await (const chunk of chunks) {
    if ((bytesHeldInMemory += chunk.length) > memoryLimit() / 2) {
      throw new BatchscopeError(
        'DISK_FULL',
        `Cannot unpack ${file.path}: it does not fit in memory, and the cache folder cannot be written (${messageOf(reason)}).\n` +
          'Free some space, or set BATCHSCOPE_CACHE to another folder.',
        { path: file.path },
      )
    }
    for (let done = 0; done < chunk.length;) {
      const start = size % MEMORY_SEGMENT_BYTES
      if (start === 0) segments.push(sharedBytes(MEMORY_SEGMENT_BYTES))
      const part = chunk.subarray(done, done + MEMORY_SEGMENT_BYTES - start)
      segments.at(-1)!.set(part, start)
      done += part.length
      size += part.length
    }
  }
  return { size, content: { segments } }
}

/**
 * A seekable copy of what `produce` makes from `file`, kept in the cache folder, or in memory where that cannot
 * be written. `variant` tells apart the copies made from one file.
 */
export async function derivedFile<File extends FileRef>(
  file: File,
  variant: string,
  produce: (source: ByteSource) => AsyncIterable<Uint8Array>,
): Promise<File> {
  const name = digestOf([file.path, variant])
  const source = openBytes(file)
  try {
    const { path: location, ...stamp } = (await claimCopy(name, file)) ?? (await writeCopy(name, file, produce(source)))
    return { ...file, ...stamp, content: { path: location } }
  } catch (error) {
    if (error instanceof BatchscopeError || toBatchscopeError(error).code === 'MACHINE_FAULT')
      throw toBatchscopeError(error)
    return { ...file, ...(await holdInMemory(file, produce(source), error)) }
  } finally {
    source.close()
  }
}

async function* unzstd(source: ByteSource, report?: (update: Progress) => void): AsyncGenerator<Uint8Array> {
  const label = `Unpacking ${path.basename(source.name)}`
  let size = 0
  for await (const [chunk, read] of zstdChunks(source)) {
    checkUnpackedSize(source.name, read, (size += chunk.length))
    report?.({ label, done: read, total: source.size })
    yield chunk
  }
}

/** The file itself or, where its content is gzip or zstd whatever its name, an unpacked copy. */
export async function unpacked<File extends FileRef>(file: File, report?: (update: Progress) => void): Promise<File> {
  const head = await withBytes(file, (source) => source.read(0, Math.min(source.size, 4)))
  const signature = asBuffer(head).toString('hex')
  // zstd may start with a frame to skip, as pzstd writes.
  if (/^(28b52ffd|5.2a4d18)/.test(signature)) return derivedFile(file, 'unzstd', (source) => unzstd(source, report))
  if (!signature.startsWith('1f8b08')) return file
  return derivedFile(file, 'gunzip', (source) =>
    inflateChunks(source, [0, source.size], createGunzip(INFLATE_OPTIONS), report),
  )
}
