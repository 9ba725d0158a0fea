import { crc32, createInflateRaw, inflateRawSync } from 'node:zlib'
import type { BatchscopeError } from '../../errors/errors.js'
import { asBuffer } from '../../runtime/memory.js'
import type { Progress } from '../../runtime/task.js'
import { readChunks, type ByteSource } from '../byte-source.js'
import { corruptError } from '../data-errors.js'
import { checkUnpackedSize, INFLATE_OPTIONS, inflateChunks } from '../inflate.js'

const HEADER_BYTES = 30
const HEADER_SIGNATURE = 0x04034b50

export interface ZipMember {
  name: string
  /** Where its own header starts. */
  header: number
  packedSize: number
  size: number
  deflated: boolean
  checksum: number
}

function damagedError(source: ByteSource, { name }: ZipMember): BatchscopeError {
  return corruptError(source.name, `${name} does not match its size and checksum`)
}

/** Where a member's content starts, which only its own header tells. */
export async function memberStart(source: ByteSource, member: ZipMember): Promise<number> {
  const header = asBuffer(await source.read(member.header, HEADER_BYTES))
  if (header.readUInt32LE(0) !== HEADER_SIGNATURE)
    throw corruptError(source.name, `the header of ${member.name} is damaged`)
  return member.header + HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28)
}

/** A member's content, in one step. */
export async function memberBytes(source: ByteSource, member: ZipMember): Promise<Uint8Array> {
  const { packedSize, size, deflated, checksum } = member
  checkUnpackedSize(source.name, packedSize, size)
  let bytes = await source.read(await memberStart(source, member), packedSize)
  try {
    // One byte to spare, so that zlib fills a single buffer.
    if (deflated) bytes = inflateRawSync(bytes, { maxOutputLength: size + 1, chunkSize: Math.max(64, size + 1) })
  } catch {
    throw damagedError(source, member)
  }
  if (bytes.length === size && crc32(bytes) === checksum) return new Uint8Array(bytes.buffer, bytes.byteOffset, size)
  throw damagedError(source, member)
}

/** A member's content. The last step fails when its size or checksum is wrong, which yauzl does not check. */
export async function* memberChunks(
  source: ByteSource,
  member: ZipMember,
  report?: (update: Progress) => void,
): AsyncGenerator<Uint8Array> {
  const { name, packedSize, deflated, size, checksum } = member
  checkUnpackedSize(source.name, packedSize, size)
  const start = await memberStart(source, member)
  const chunks = deflated
    ? inflateChunks(source, [start, start + packedSize], createInflateRaw(INFLATE_OPTIONS))
    : readChunks(source, start, start + packedSize)
  let done = 0
  let actual = 0
  for await (const chunk of chunks) {
    done += chunk.length
    actual = crc32(chunk, actual)
    // Checked before the last chunk is given, since a reader that has all its bytes asks for no more.
    if (done > size || (done === size && actual !== checksum)) throw damagedError(source, member)
    report?.({ label: `Reading ${name}`, done, total: size })
    yield chunk
  }
  if (done !== size) throw damagedError(source, member)
}
