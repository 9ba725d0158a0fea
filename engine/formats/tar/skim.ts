import { asBuffer } from '../../runtime/memory.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { BLOCK, entryLength } from './headers.js'
import { WINDOW_BYTES } from './windowed.js'

/*
 * Only one header tells where the next is, so walking a tar file on a server takes a round trip for each member.
 * Skimming walks many parts at once, each from the first block that looks like a header. That is only a guess at what
 * will be read: the real walk still starts at the top, and fetches whatever the guess missed.
 */

/** With less than this between windows, reading it all is cheaper. */
const LEAST_STRIDE = 4 * WINDOW_BYTES
/** How far to read it all before another trial. */
const DENSE_BYTES = 2 ** 25
const END_BYTES = 24 * BLOCK
const TRIAL_HOPS = 4
const PARTS = 32
const HOPS_A_PART = 16
const SEARCH_STEPS = 16

/** A view of a tar file for its index, which downloads little but headers. `sparse` fetches only what it is asked for. */
export function skimming(sparse: ByteSource, dense: ByteSource): ByteSource {
  const { name, size } = sparse
  /** By offset. */
  let blocks = new Map<number, Uint8Array>()
  let [explored, stride, isDense] = [0, 0, false]

  async function fetch(start: number, length: number): Promise<void> {
    const bytes = await sparse.read(start, Math.min(length, size - start))
    for (let at = 0; at + BLOCK <= bytes.length; at += BLOCK) blocks.set(start + at, bytes.subarray(at, at + BLOCK))
  }

  const lengthAt = (offset: number): number | undefined =>
    blocks.has(offset) ? entryLength(asBuffer(blocks.get(offset)!)) : undefined

  /** Gives where it stopped. */
  async function hop(offset: number, end: number, mostHops = 4 * HOPS_A_PART): Promise<number> {
    while (offset < end && (blocks.has(offset) || mostHops-- > 0)) {
      if (!blocks.has(offset)) await fetch(offset, WINDOW_BYTES)
      const length = lengthAt(offset)
      if (length === undefined) break
      offset += length
    }
    return offset
  }

  async function hopFromAnywhere(start: number, end: number): Promise<void> {
    const step = BLOCK * Math.ceil(Math.min(stride / 2, 2 ** 20) / BLOCK)
    for (let from = start; from < Math.min(end, start + SEARCH_STEPS * step); from += step) {
      const bytes = asBuffer(await sparse.read(from, Math.min(step, size - from)))
      for (let at = 0; at + BLOCK <= bytes.length; at += BLOCK) {
        if (entryLength(bytes.subarray(at, at + BLOCK)) !== undefined) return void (await hop(from + at, end))
      }
    }
  }

  async function explore(offset: number): Promise<void> {
    blocks = new Map()
    explored = await hop(offset, size, TRIAL_HOPS)
    stride = (explored - offset) / TRIAL_HOPS
    // The end of the file cuts a trial short, and says nothing of the members.
    if (explored > size - END_BYTES) return void (explored = size)
    if ((isDense = stride < LEAST_STRIDE)) return void (explored += DENSE_BYTES)
    const [start, part] = [explored, BLOCK * Math.ceil((HOPS_A_PART * stride) / BLOCK)]
    explored = Math.min(size, start + PARTS * part)
    const starts = Array.from({ length: Math.ceil((explored - start) / part) }, (_, at) => start + at * part)
    await Promise.all(starts.map((from) => (from === start ? hop : hopFromAnywhere)(from, Math.min(size, from + part))))
  }

  async function read(offset: number, length: number, into: Uint8Array = new Uint8Array(length)): Promise<Uint8Array> {
    if (offset >= explored && length === BLOCK) await explore(offset)
    for (let at = 0; at < length; at += BLOCK) {
      const block = blocks.get(offset + at)
      if (!block) return (isDense ? dense : sparse).read(offset, length, into)
      into.set(block.subarray(0, length - at), at)
    }
    return into.subarray(0, length)
  }

  return { name, size, read, close: () => dense.close() }
}
