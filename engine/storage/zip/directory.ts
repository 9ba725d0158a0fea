import { isUtf8 } from 'node:buffer'
import yauzl from 'yauzl'
import { BatchscopeError, messageOf, rethrowUnlessSampleFault } from '../../errors/errors.js'
import type { ByteSource } from '../byte-source.js'
import { corruptError, unsupportedError } from '../data-errors.js'
import { isPointer, POINTER_BYTES, pointerError } from '../lfs.js'
import type { ZipMember } from './member.js'

const STORED = 0
const DEFLATED = 8
const WINDOW_BYTES = 2 ** 18
const [FILE_TYPE, SYMBOLIC_LINK] = [0o170000, 0o120000]

/** yauzl asks twice for each entry, so it is served from a window. */
class SourceReader extends yauzl.RandomAccessReader {
  private window = { start: 0, bytes: new Uint8Array() as Uint8Array }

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
    const read = async (): Promise<void> => {
      if (position < this.window.start || position + length > this.window.start + this.window.bytes.length) {
        const ahead = Math.min(WINDOW_BYTES, this.source.size - position)
        this.window = { start: position, bytes: await this.source.read(position, Math.max(length, ahead)) }
      }
      const at = position - this.window.start
      buffer.set(this.window.bytes.subarray(at, at + length), offset)
    }
    read().then(() => done(null), done)
  }
}

/** macOS and Linux write UTF-8 without saying so. */
function nameOf({ fileNameRaw: bytes, generalPurposeBitFlag: flags, extraFields }: yauzl.Entry): string {
  return isUtf8(bytes)
    ? bytes.toString().replaceAll('\\', '/')
    : yauzl.getFileNameLowLevel(flags, bytes, extraFields, false)
}

function memberOf(file: string, entry: yauzl.Entry): ZipMember {
  const { compressionMethod: method, compressedSize: packedSize, uncompressedSize: size, crc32: checksum } = entry
  const name = nameOf(entry)
  if (entry.isEncrypted() || ![STORED, DEFLATED].includes(method)) {
    const cause = `${name} is encrypted, or compressed other than by deflate`
    throw unsupportedError(file, cause, 'Unpack it, or pack it again as a plain zip file.')
  }
  if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMBOLIC_LINK) {
    throw unsupportedError(file, `${name} is a symbolic link`, 'Unpack it, or pack it again with the links followed.')
  }
  return { name, header: entry.relativeOffsetOfLocalHeader, packedSize, size, deflated: method === DEFLATED, checksum }
}

/** The names of folders end in a slash. */
export async function listZip(source: ByteSource): Promise<ZipMember[]> {
  if (source.size < POINTER_BYTES && isPointer(await source.read(0, source.size))) throw pointerError(source.name)
  const members: ZipMember[] = []
  try {
    const options = { autoClose: false, decodeStrings: false }
    const zip = await yauzl.fromRandomAccessReaderPromise(new SourceReader(source), source.size, options)
    for await (const entry of zip.eachEntry()) members.push(memberOf(source.name, entry))
  } catch (error) {
    rethrowUnlessSampleFault(error)
    if (error instanceof BatchscopeError) throw error
    throw corruptError(source.name, `it is truncated or not a zip file (${messageOf(error).split('. ')[0]})`)
  }
  return members
}
