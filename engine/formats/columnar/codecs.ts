import zlib from 'node:zlib'
import { check, checkBytes, unsupported } from './faults.js'
import { decodeLz4Block, decodeLz4Frame, decodeLz4Hadoop } from './lz4.js'

export type Decompressor = (input: Uint8Array, size: number) => Uint8Array

type NativeCodec = (input: Uint8Array, options: { maxOutputLength: number; chunkSize: number }) => Uint8Array

/** The most that each codec can expand, so that a false size is refused before it is allocated. */
const MAX_RATIO: Partial<Record<string, number>> = {
  SNAPPY: 32,
  LZ4: 256,
  LZ4_RAW: 256,
  LZ4_FRAME: 256,
  GZIP: 1040,
  ZSTD: 2 ** 16,
}

function native(decode: NativeCodec): Decompressor {
  return (input, size) => decode(input, { maxOutputLength: size + 1, chunkSize: Math.min(2 ** 24, size + 64) })
}

function snappySize(input: Uint8Array): number {
  let size = 0
  for (let at = 0; at < 5; at++) {
    size += (input[at] & 127) * 128 ** at
    if (input[at] < 128) break
  }
  return size
}

async function libraryCodec(codec: 'SNAPPY' | 'ZSTD'): Promise<Decompressor> {
  const decode = (await import('hyparquet-compressors')).compressors[codec]!
  if (codec === 'ZSTD') return decode
  return (input, size) => {
    check(snappySize(input) === size, 'its Snappy data is not of the size that its header gives')
    return decode(input, size)
  }
}

async function rawDecompressor(codec: string): Promise<Decompressor> {
  // Node has zstd from 22.15 on.
  const { zstdDecompressSync } = zlib as { zstdDecompressSync?: NativeCodec }
  switch (codec) {
    case 'UNCOMPRESSED':
      return (input) => input
    case 'SNAPPY':
      return libraryCodec(codec)
    case 'ZSTD':
      return zstdDecompressSync ? native(zstdDecompressSync) : libraryCodec(codec)
    case 'GZIP':
      return native(zlib.unzipSync)
    case 'BROTLI':
      return native(zlib.brotliDecompressSync)
    case 'LZ4':
      return decodeLz4Hadoop
    case 'LZ4_RAW':
      return decodeLz4Block
    case 'LZ4_FRAME':
      return decodeLz4Frame
    default:
      return unsupported(`it is compressed with ${codec}`)
  }
}

/** Gives exactly the size asked for, or throws. */
export async function decompressorFor(codec: string): Promise<Decompressor> {
  const decode = await rawDecompressor(codec)
  return (input, size) => {
    check(
      (size - 64) / (MAX_RATIO[codec] ?? Infinity) <= input.length,
      'it claims more data than its compressed bytes can hold',
    )
    if (checkBytes(size) === 0) return new Uint8Array()
    const output = decode(input, size)
    check(output.length === size, `its data unpacks to ${output.length} bytes, and its header says ${size}`)
    return output
  }
}
