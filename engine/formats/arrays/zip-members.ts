import { crc32, createInflateRaw } from 'node:zlib'
import yauzl from 'yauzl'
import { BatchscopeError, messageOf, rethrowUnlessSampleFault } from '../../errors/errors.js'
import type { Progress } from '../../runtime/task.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, unsupportedError } from '../../storage/data-errors.js'
import { readChunks } from '../../storage/storage.js'
import { checkUnpackedSize, INFLATE_OPTIONS, inflateChunks } from '../../storage/cache/unpack.js'

const STORED = 0
const DEFLATED = 8

export interface ZipMember {
  name: string
  start: number
  end: number
  deflated: boolean
  size: number
  checksum: number
}

class SourceReader extends yauzl.RandomAccessReader {
  constructor(private readonly source: ByteSource) {
    super()
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null) => void,
  ): void {
    const read = async (): Promise<Uint8Array> => this.source.read(position, length, buffer.subarray(offset))
    read().then(() => done(null), done)
  }
}

export async function listZip(source: ByteSource): Promise<ZipMember[]> {
  const members: ZipMember[] = []
  try {
    const zip = await yauzl.fromRandomAccessReaderPromise(new SourceReader(source), source.size, { autoClose: false })
    for await (const entry of zip.eachEntry()) {
      const { fileName: name, compressionMethod, compressedSize, uncompressedSize: size, crc32: checksum } = entry
      if (entry.isEncrypted() || ![STORED, DEFLATED].includes(compressionMethod)) {
        const cause = `${name} is encrypted, or compressed other than by deflate`
        throw unsupportedError(source.name, cause, 'Save it with numpy.savez or numpy.savez_compressed.')
      }
      const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true })
      members.push({
        name,
        start,
        end: start + compressedSize,
        deflated: compressionMethod === DEFLATED,
        size,
        checksum,
      })
    }
  } catch (error) {
    rethrowUnlessSampleFault(error)
    if (error instanceof BatchscopeError) throw error
    throw corruptError(source.name, `it is truncated or not a zip file (${messageOf(error).split('. ')[0]})`)
  }
  return members
}

/** A member's content. The last step fails when its size or checksum is wrong, which yauzl does not check. */
export async function* memberChunks(
  source: ByteSource,
  { name, start, end, deflated, size, checksum }: ZipMember,
  report?: (update: Progress) => void,
): AsyncGenerator<Uint8Array> {
  checkUnpackedSize(source.name, end - start, size)
  const chunks = deflated
    ? inflateChunks(source, [start, end], createInflateRaw(INFLATE_OPTIONS))
    : readChunks(source, start, end)
  let done = 0
  let actual = 0
  for await (const chunk of chunks) {
    if ((done += chunk.length) > size) break
    actual = crc32(chunk, actual)
    report?.({ label: `Reading ${name}`, done, total: size })
    yield chunk
  }
  if (done !== size || actual !== checksum)
    throw corruptError(source.name, `${name} does not match its size and checksum`)
}
