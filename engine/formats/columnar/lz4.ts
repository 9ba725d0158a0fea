import { check, unsupported } from './faults.js'
import { viewOf } from './vector.js'

const FRAME_MAGIC = 0x184d2204
const DAMAGED = 'its LZ4 data is damaged'

/** Decodes one block into `output` at `to`, and returns where it ends. Matches may reach into earlier blocks. */
function decodeBlock(input: Uint8Array, output: Uint8Array, to: number): number {
  let from = 0
  const extend = (length: number): number => {
    for (let byte = length === 15 ? 255 : 0; byte === 255;) length += byte = input[from++]
    return length
  }
  while (from < input.length) {
    const token = input[from++]
    const literals = extend(token >> 4)
    check(from + literals <= input.length && to + literals <= output.length, DAMAGED)
    if (literals > 32) output.set(input.subarray(from, from + literals), to)
    else for (let at = 0; at < literals; at++) output[to + at] = input[from + at]
    to += literals
    if ((from += literals) === input.length) break
    const distance = input[from++] | (input[from++] << 8)
    const end = to + extend(token & 15) + 4
    check(from <= input.length && distance > 0 && distance <= to && end <= output.length, DAMAGED)
    for (; to < end; to++) output[to] = output[to - distance]
  }
  return to
}

export function decodeLz4Block(input: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(size)
  return output.subarray(0, decodeBlock(input, output, 0))
}

/** Parquet's older codec is blocks behind Hadoop's big-endian sizes, or else one bare block. */
export function decodeLz4Hadoop(input: Uint8Array, size: number): Uint8Array {
  const view = viewOf(input)
  const blocks: Uint8Array[] = []
  let [from, total] = [0, 0]
  while (from + 8 <= input.length) {
    total += view.getUint32(from)
    blocks.push(input.subarray(from + 8, (from += 8 + view.getUint32(from + 4))))
  }
  if (from !== input.length || total !== size) return decodeLz4Block(input, size)
  const output = new Uint8Array(size)
  return output.subarray(
    0,
    blocks.reduce((to, block) => decodeBlock(block, output, to), 0),
  )
}

/** The frame format, which Arrow uses. */
export function decodeLz4Frame(input: Uint8Array, size: number): Uint8Array {
  const view = viewOf(input)
  const output = new Uint8Array(size)
  check(view.getUint32(0, true) === FRAME_MAGIC, DAMAGED)
  const [dictionary, contentSize, blockChecksums] = [1, 8, 16].map((flag) => input[4] & flag)
  if (dictionary) unsupported('its LZ4 data needs a dictionary')
  let to = 0
  for (let from = contentSize ? 15 : 7, header; (header = view.getInt32(from, true)) !== 0;) {
    const block = input.subarray(from + 4, (from += 4 + (header & 0x7fffffff)))
    // The top bit marks a block that is stored as it is.
    if (header < 0) output.set(block, to)
    to = header < 0 ? to + block.length : decodeBlock(block, output, to)
    if (blockChecksums) from += 4
  }
  return output.subarray(0, to)
}
