import { crc32, deflateSync } from 'node:zlib'
import { PNG_SIGNATURE } from '../png/chunks.js'
import type { Raster } from '../raster.js'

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

export function encodePng({ width, height, channels, pixels }: Raster): Uint8Array {
  const header = Buffer.alloc(13)
  header.writeUInt32BE(width, 0)
  header.writeUInt32BE(height, 4)
  header.set([8, channels === 3 ? 2 : 0], 8)
  const rowBytes = width * channels
  // Each row starts with its filter type, and 0 is none.
  const rows = new Uint8Array((rowBytes + 1) * height)
  for (let row = 0; row < height; row++) {
    rows.set(pixels.subarray(row * rowBytes, (row + 1) * rowBytes), row * (rowBytes + 1) + 1)
  }
  return new Uint8Array(pngOf(header, [deflateSync(rows, { level: 1 })]))
}
