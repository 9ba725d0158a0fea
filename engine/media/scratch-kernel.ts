import { readFileSync } from 'node:fs'

const PAGE_BYTES = 65_536
/** So that a slightly larger file needs no new instance. Pages that are never written take no memory. */
const HEADROOM = 1.5

interface Instance<Kernel> {
  kernel: Kernel
  heap: Buffer
}

/**
 * Gives an instance of a WebAssembly module with at least the bytes that are asked for, holding anything. Such memory
 * never shrinks, so an instance of more than `mostKeptBytes` is used only once.
 */
export function scratchKernel<Kernel>(file: URL, mostKeptBytes: number): (bytes: number) => Instance<Kernel> {
  let compiled: WebAssembly.Module | undefined
  let kept: Instance<Kernel> | undefined
  return (bytes) => {
    if (kept && kept.heap.length >= bytes) return kept
    compiled ??= new WebAssembly.Module(readFileSync(file))
    const kernel = new WebAssembly.Instance(compiled).exports as Kernel & { memory: WebAssembly.Memory }
    const isKept = bytes <= mostKeptBytes
    kernel.memory.grow(Math.ceil(((isKept ? HEADROOM : 1) * bytes) / PAGE_BYTES))
    const made = { kernel, heap: Buffer.from(kernel.memory.buffer) }
    if (isKept) kept = made
    return made
  }
}
