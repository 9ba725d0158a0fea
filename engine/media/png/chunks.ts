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
