import path from 'node:path'
import { createGunzip } from 'node:zlib'
import { BatchscopeError, messageOf, toBatchscopeError } from '../../errors/errors.js'
import { asBuffer, memoryLimit, sharedBytes } from '../../runtime/memory.js'
import type { Progress } from '../../runtime/task.js'
import type { ByteSource } from '../byte-source.js'
import { checkUnpackedSize, INFLATE_OPTIONS, inflateChunks } from '../inflate.js'
import type { FileRef } from '../file-ref.js'
import { openBytes, withBytes } from '../storage.js'
import { claimCopy, writeCopy } from './copies.js'
import { digestOf } from './index-cache.js'
import { zstdChunks } from './zstd.js'

const MEMORY_SEGMENT_BYTES = 2 ** 20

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
