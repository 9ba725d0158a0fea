import type { Readable } from 'node:stream'
import { deserialize, serialize } from 'node:v8'
import { z } from 'zod'
import { BatchscopeError } from '../../errors/errors.js'
import type { Reply } from '../calls/call.js'
import type { ServiceEvent } from '../events.js'

export const requestSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('call'), id: z.int(), name: z.string(), input: z.unknown() }),
  z.strictObject({ kind: z.literal('cancel'), id: z.int() }),
])

export type Request = z.output<typeof requestSchema>
export type Response =
  | { kind: 'reply'; id: number; reply: Reply }
  | { kind: 'update'; id: number; update: unknown }
  | { kind: 'event'; event: ServiceEvent }

/** Begins every frame, so that stray text is noticed at once. Its digit is the protocol's version. */
const MARK = Buffer.from('BSC1')
const HEADER_BYTES = MARK.length + 4

/** The mark, a length and a structured clone, which keeps typed arrays, big integers and maps as Electron's IPC does. */
export function toFrame(message: Request | Response): Buffer {
  const body = serialize(message)
  const length = Buffer.alloc(4)
  length.writeUInt32BE(body.length)
  return Buffer.concat([MARK, length, body])
}

/** The length of the frame that `bytes` begins, or of a header while that is not whole. */
function frameLength(bytes: Buffer): number {
  const start = bytes.subarray(0, MARK.length)
  if (!start.equals(MARK.subarray(0, start.length))) {
    throw new BatchscopeError(
      'USAGE',
      `The service's stream holds ${JSON.stringify(bytes.toString('utf8', 0, 60))}, which is no message.\n` +
        'Connect it only to a Batchscope of the same version, and let nothing else print to it.',
    )
  }
  return HEADER_BYTES + (bytes.length < HEADER_BYTES ? 0 : bytes.readUInt32BE(MARK.length))
}

/** Each message, until `input` ends. A frame that the end cuts short is dropped: its sender is gone. */
export async function* messagesIn(input: Readable): AsyncGenerator<unknown, void> {
  let chunks: Buffer[] = []
  let missing = 0
  // A socket must stay open for the last replies.
  for await (const chunk of input.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    if ((missing -= chunk.length) > 0) continue
    let bytes = Buffer.concat(chunks)
    for (let length = frameLength(bytes); length <= bytes.length; length = frameLength(bytes)) {
      yield deserialize(bytes.subarray(HEADER_BYTES, length))
      bytes = bytes.subarray(length)
    }
    chunks = [bytes]
    missing = bytes.length < HEADER_BYTES ? 0 : frameLength(bytes) - bytes.length
  }
}
