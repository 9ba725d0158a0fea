import { inflateSync } from 'node:zlib'
import { messageOf, rethrowUnlessSampleFault } from '../errors/errors.js'
import { optionalFunctions } from '../runtime/foreign.js'
import { guardNative } from '../runtime/thread-gate.js'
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

type Uncompress = (into: Uint8Array, room: BigUint64Array, compressed: Uint8Array, length: number) => number

/**
 * Node's own zlib, since `inflateSync` makes a stream for each call, which takes longer than a small picture does.
 * Electron does not export its own, and the name would lead to the system's, which is slower.
 */
const directZlib = optionalFunctions((koffi): Uncompress | undefined =>
  process.versions.electron
    ? undefined
    : koffi.load(null).func('int uncompress(void *, void *, const void *, unsigned long)'),
)
const room = new BigUint64Array(new ArrayBuffer(8))
const MOST_LENT_BYTES = 2 ** 22
let lent = new Uint8Array()

/** `inflatePixels`, into memory that may last only until the next call. */
export function lendInflated(format: string, compressed: Uint8Array, most: number): Uint8Array {
  const uncompress = most <= MOST_LENT_BYTES && directZlib()
  if (!uncompress) return inflatePixels(format, compressed, most)
  if (lent.length < most) lent = new Uint8Array(most)
  room[0] = BigInt(most)
  const failed = guardNative(() => uncompress(lent, room, compressed, compressed.length))
  return failed ? inflatePixels(format, compressed, most) : lent.subarray(0, Number(room[0]))
}
