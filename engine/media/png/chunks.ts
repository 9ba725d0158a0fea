import { crc32 } from 'node:zlib'
import { corrupt, truncated } from '../problems.js'

export const PNG_SIGNATURE = '\x89PNG\r\n\x1a\n'

export interface Chunk {
  type: string
  data: Buffer
  /** Whether its checksum is right. */
  isIntact(): boolean
}

/** Every chunk before IEND. */
export function* readChunks(bytes: Buffer): Generator<Chunk, void> {
  for (let offset = PNG_SIGNATURE.length; ;) {
    if (offset + 12 > bytes.length) throw truncated('PNG', 'it has no end chunk')
    const start = offset + 4
    const type = bytes.toString('latin1', start, start + 4)
    const end = start + 4 + bytes.readUInt32BE(offset)
    if (!/^\w{4}$/.test(type)) throw corrupt('PNG', `there is no chunk at byte ${offset}`)
    if (end + 4 > bytes.length) throw truncated('PNG', `its ${type} chunk runs past its end`)
    if (type === 'IEND') return
    const isIntact = (): boolean => crc32(bytes.subarray(start, end)) === bytes.readUInt32BE(end)
    yield { type, data: bytes.subarray(start + 4, end), isIntact }
    offset = end + 4
  }
}

function bigEndian(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

/** The pieces of a chunk that holds `data`, none of it copied. */
export function chunkOf(type: string, ...data: Uint8Array[]): Uint8Array[] {
  const length = data.reduce((sum, part) => sum + part.length, 0)
  const checksum = data.reduce((sum, part) => crc32(part, sum), crc32(type))
  return [bigEndian(length), Buffer.from(type), ...data, bigEndian(checksum)]
}

/** A file from the data of its header chunk, and the pieces of its compressed rows. */
export function pngOf(header: Uint8Array, compressed: Uint8Array[]): Buffer {
  const chunks = [...chunkOf('IHDR', header), ...chunkOf('IDAT', ...compressed), ...chunkOf('IEND')]
  return Buffer.concat([Buffer.from(PNG_SIGNATURE, 'latin1'), ...chunks])
}
