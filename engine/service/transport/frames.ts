import type { Readable } from 'node:stream'
import { crc32 } from 'node:zlib'
import { decode, encode } from 'cborg/extended'
import { z } from 'zod'
import { BatchscopeError } from '../../errors/errors.js'
import type { Reply } from '../calls/call.js'
import { validated } from '../dispatch.js'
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

const responseShape = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('reply'),
    id: z.int(),
    reply: z.union([
      z.strictObject({ error: z.object({ code: z.string(), message: z.string(), details: z.object({}) }) }),
      z.strictObject({ result: z.unknown() }),
    ]),
  }),
  z.object({ kind: z.literal('update'), id: z.int() }),
  z.object({
    kind: z.literal('event'),
    event: z.discriminatedUnion('kind', [
      z.object({
        kind: z.literal('workspace'),
        state: z.object({ path: z.string().optional(), recent: z.array(z.string()), status: z.object({}) }),
      }),
      z.object({ kind: z.literal('notice'), notice: z.object({ message: z.string() }) }),
      z.object({ kind: z.literal('consent'), question: z.string(), paths: z.array(z.string()) }),
    ]),
  }),
])

/** Checks what a client itself acts on. Another machine must not pass for the app's menu, say, with an event of its kind. */
export function asResponse(message: unknown): Response {
  validated(responseShape, message)
  return message as Response
}

/** A service begins with this line of text, which a client of any version can read. */
export const greetingOf = (version: string): string => `batchscope-service ${version}\n`
export const GREETING = /batchscope-service ([\w.+-]+)\r?\n/

/** Begins every frame. No text holds a zero byte. */
const MARK = Buffer.from('\0BSC')
const HEADER_BYTES = MARK.length + 8

/**
 * The mark, a length, a checksum and CBOR, which keeps typed arrays, big integers and maps as Electron's IPC does.
 * V8's own serialiser will not do: an older Node refuses what a newer Electron writes.
 */
export function toFrame(message: Request | Response): Buffer {
  const body = encode(message)
  const header = Buffer.alloc(HEADER_BYTES, MARK)
  header.writeUInt32BE(body.length, MARK.length)
  header.writeUInt32BE(crc32(body), MARK.length + 4)
  return Buffer.concat([header, body])
}

/** A job that a login script left running may print into the middle of a frame. */
function fromFrame(frame: Buffer): unknown {
  const body = frame.subarray(HEADER_BYTES)
  return crc32(body) === frame.readUInt32BE(MARK.length + 4) ? decode(body) : refuseText(body)
}

/** Where the first frame begins, or may prove to once more bytes come. */
function frameStart(bytes: Buffer): number {
  for (let at = bytes.indexOf(0); at >= 0; at = bytes.indexOf(0, at + 1)) {
    const start = bytes.subarray(at, at + MARK.length)
    if (start.equals(MARK.subarray(0, start.length))) return at
  }
  return bytes.length
}

function refuseText(text: Buffer): never {
  throw new BatchscopeError(
    'USAGE',
    `The service's stream holds ${JSON.stringify(text.toString('utf8', 0, 60))}, which is no message.\n` +
      'Connect it only to a Batchscope of the same version, and let nothing else print to it.',
  )
}

/**
 * Each message, until `input` ends. What lies between frames goes to `onText`.
 * A frame that the end cuts short is dropped: its sender is gone.
 */
export async function* messagesIn(
  input: Readable,
  onText: (text: Buffer) => void = refuseText,
): AsyncGenerator<unknown, void> {
  let chunks: Buffer[] = []
  let missing = 0
  // A socket must stay open for the last replies.
  for await (const chunk of input.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    if ((missing -= chunk.length) > 0) continue
    let bytes = Buffer.concat(chunks)
    while (missing <= 0) {
      const start = frameStart(bytes)
      if (start > 0) onText(bytes.subarray(0, start))
      bytes = bytes.subarray(start)
      if (bytes.length < HEADER_BYTES) break
      const length = HEADER_BYTES + bytes.readUInt32BE(MARK.length)
      if ((missing = length - bytes.length) > 0) break
      yield fromFrame(bytes.subarray(0, length))
      bytes = bytes.subarray(length)
    }
    chunks = [bytes]
  }
}
