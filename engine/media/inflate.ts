import { inflateSync } from 'node:zlib'
import { messageOf, rethrowUnlessSampleFault } from '../errors/errors.js'
import { corrupt, tooFewPixels } from './problems.js'

export const MOST_DEFLATE_RATIO = 1032
/** Some encoders compress a little more than the picture needs. */
const SLACK_BYTES = 65_536

/** Inflates never much more than `most` bytes, and checks them against the stream's checksum. */
export function inflatePixels(format: string, compressed: Uint8Array, most: number): Buffer {
  try {
    // One chunk that fits the whole result spares a copy.
    const chunkSize = Math.min(most, compressed.length * MOST_DEFLATE_RATIO) + 64
    return inflateSync(compressed, { chunkSize, maxOutputLength: most + SLACK_BYTES })
  } catch (error) {
    rethrowUnlessSampleFault(error)
    if ((error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR') throw tooFewPixels(format)
    throw corrupt(format, `its pixels cannot be decompressed (${messageOf(error)})`)
  }
}
