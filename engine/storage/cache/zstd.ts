import type { ByteSource } from '../byte-source.js'
import { corruptError, truncatedError } from '../data-errors.js'
import { readChunks } from '../storage.js'

/** The library does not report damage: it gives nothing, for ever. So does each empty frame, once. */
const MOST_EMPTY_STEPS = 10_000

/** The contents of a zstd file, each chunk with the bytes that have been read for it. */
export async function* zstdChunks(source: ByteSource): AsyncGenerator<[chunk: Uint8Array, read: number]> {
  const { ZSTDDecoder } = await import('zstddec/stream')
  const decoder = new ZSTDDecoder()
  await decoder.init()
  const input = readChunks(source)
  // The library pulls its input without waiting, at most a chunk for each that it gives. So one is kept ready.
  const ready: Uint8Array[] = []
  let [read, emptySteps] = [0, 0]
  const output = decoder.decodeStreaming(
    (function* () {
      for (let chunk = ready.pop(); chunk; chunk = ready.pop()) {
        read += chunk.length
        yield chunk
      }
    })(),
  )
  const step = (): IteratorResult<Uint8Array> => {
    try {
      return output.next()
    } catch {
      throw truncatedError(source.name, 'its compressed data ends early')
    }
  }
  while (emptySteps < MOST_EMPTY_STEPS) {
    const next = ready.length === 0 ? await input.next() : undefined
    if (next && !next.done) ready.push(next.value)
    const unpacked = step()
    if (unpacked.done) return
    emptySteps = unpacked.value.length > 0 ? 0 : emptySteps + 1
    if (emptySteps === 0) yield [unpacked.value, read]
  }
  throw corruptError(
    source.name,
    'its compressed data is damaged, or needs a dictionary or a window above 128 MiB',
    'Download it again, or unpack it with "zstd -d --long=31".',
  )
}
