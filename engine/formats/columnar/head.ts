import { crc32 } from 'node:zlib'
import { asBuffer } from '../../runtime/memory.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { truncatedError } from '../../storage/data-errors.js'

const HEAD_BYTES = 65_536

/** How a file starts, as Latin-1, and a checksum of its first bytes. */
export async function readHead(source: ByteSource): Promise<{ text: string; checksum: number }> {
  if (source.size < 12) throw truncatedError(source.name, `it has only ${source.size} bytes`)
  const bytes = asBuffer(await source.read(0, Math.min(source.size, HEAD_BYTES)))
  return { text: bytes.toString('latin1', 0, 64), checksum: crc32(bytes) }
}
