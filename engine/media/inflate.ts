import { constants, inflateSync } from 'node:zlib'
import { messageOf } from '../errors/errors.js'
import { corrupt, truncated } from './problems.js'

export const MOST_DEFLATE_RATIO = 1032
/** Some encoders compress a little more than the picture needs. */
const SLACK_BYTES = 65_536

/** Inflates at least `length` bytes, and never much more than `most`. */
export function inflatePixels(format: string, compressed: Uint8Array, length: number, most = length): Uint8Array {
  const tooShort = 'it holds fewer pixels than its header claims'
  if (length > compressed.length * MOST_DEFLATE_RATIO) throw truncated(format, tooShort)
  let inflated: Buffer
  try {
    // One chunk that fits the whole result spares a copy.
    const chunkSize = Math.max(length + 1, constants.Z_MIN_CHUNK)
    inflated = inflateSync(compressed, { chunkSize, maxOutputLength: most + SLACK_BYTES })
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR') throw truncated(format, tooShort)
    throw corrupt(format, `its pixels cannot be decompressed (${messageOf(error)})`)
  }
  if (inflated.length < length) throw truncated(format, tooShort)
  return new Uint8Array(inflated.buffer, inflated.byteOffset, length)
}
