import { readFileSync } from 'node:fs'
import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes } from '../../errors/wording.js'
import { alignUp, copyBytes, MAX_BUFFER_BYTES } from '../../runtime/memory.js'

type Routine = (...addressesAndSizes: number[]) => void

/** The exports of assembly/index.ts. */
export interface Kernel {
  memory: WebAssembly.Memory
  numberPositions: Routine
  weighTaps: Routine
  toOffsets: Routine
  filterRgbRows: Routine
  filterPlaneRows: Routine
  filterColumns: Routine
  filterColumnsScaled: Routine
  scaleLevels: Routine
  warp: Routine
  convolve: Routine
  roundLevels: Routine
  smooth: Routine
  blend: Routine
  countLevels: Routine
  lookUp: Routine
  luma: Routine
  turnHue: Routine
  mix: Routine
  polyphase: Routine
  scaledLog: Routine
  windowColumns: Routine
  fourierPass: Routine
  powers: Routine
  pairedPowers: Routine
  sumBands: Routine
  checksum: (start: number, length: number, seed: number) => number
  sumLevels: (planes: number, count: number, itemSize: number) => number
}

const PAGE_BYTES = 65_536
const SLACK_BYTES = 64
/** WebAssembly memory never shrinks, so an instance that a huge image grew past this is dropped afterwards. */
const KEPT_BYTES = 128 * 2 ** 20

let compiled: WebAssembly.Module | undefined
let current: Kernel | undefined

/** This thread's kernel. Its input always starts at address 0. */
export function kernel(): Kernel {
  compiled ??= new WebAssembly.Module(readFileSync(new URL('./image.wasm', import.meta.url)))
  return (current ??= new WebAssembly.Instance(compiled).exports as unknown as Kernel)
}

/** Lays areas out one after another, with slack between them, and returns their addresses. Detaches older views. */
export function layOut(...sizes: number[]): number[] {
  let end = 0
  const addresses = sizes.map((size) => {
    const address = end
    end = alignUp(end + size + SLACK_BYTES, 64)
    return address
  })
  if (end > MAX_BUFFER_BYTES) {
    throw new BatchscopeError(
      'LIMIT_EXCEEDED',
      `Transforming this sample would take ${formatBytes(end)}.\nChoose a smaller size.`,
    )
  }
  const { memory } = kernel()
  const missing = end - memory.buffer.byteLength
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES))
  return addresses
}

/** Like `layOut`, with `input` as the first area. It may lie in kernel memory already, and is then moved. */
export function layOutAfter(input: Uint8Array, ...sizes: number[]): number[] {
  const { memory } = kernel()
  // Growing the memory detaches `input` when it lies in it, so its place is noted first.
  const { length, byteOffset } = input
  const inPlace = input.buffer === memory.buffer
  const addresses = layOut(length, ...sizes)
  const heap = new Uint8Array(memory.buffer)
  if (inPlace) heap.copyWithin(0, byteOffset, byteOffset + length)
  else copyBytes(heap, 0, input)
  return addresses
}

/** Memory for the kernel's next input, so that a decoder can write there directly. Valid until the next call. */
export function kernelInput(byteLength: number): Uint8Array {
  if (kernel().memory.buffer.byteLength > KEPT_BYTES && byteLength < KEPT_BYTES / 8) current = undefined
  layOut(byteLength)
  return new Uint8Array(kernel().memory.buffer, 0, byteLength)
}
