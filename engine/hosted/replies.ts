import type { Readable } from 'node:stream'
import type { SerialisedError } from '../errors/errors.js'
import type { Progress } from '../runtime/task.js'

export type Reply = { result: unknown } | { update: Progress } | { error: SerialisedError }

/** The lengths of the JSON and of the bytes that it points into. `hosting/channel.py` writes them. */
const HEADER_BYTES = 12

function frameLength(bytes: Buffer): number {
  return bytes.length < HEADER_BYTES ? HEADER_BYTES : HEADER_BYTES + bytes.readUInt32LE(0) + bytes.readUIntLE(4, 6)
}

function parse(frame: Buffer): Reply {
  const end = HEADER_BYTES + frame.readUInt32LE(0)
  return JSON.parse(frame.toString('utf8', HEADER_BYTES, end), (_key, value: { $bytes?: number[] } | null) =>
    // A copy is aligned for any dtype.
    value?.$bytes ? new Uint8Array(frame.subarray(end + value.$bytes[0], end + value.$bytes[1])) : value,
  ) as Reply
}

/** Each reply, until `input` ends or is destroyed. */
export async function* repliesIn(input: Readable): AsyncGenerator<Reply, void> {
  let chunks: Buffer[] = []
  let missing = 0
  try {
    for await (const chunk of input as AsyncIterable<Buffer>) {
      chunks.push(chunk)
      if ((missing -= chunk.length) > 0) continue
      let bytes = Buffer.concat(chunks)
      for (; frameLength(bytes) <= bytes.length; bytes = bytes.subarray(frameLength(bytes))) yield parse(bytes)
      chunks = [bytes]
      missing = frameLength(bytes) - bytes.length
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error
  }
}
