import { corrupt } from '../problems.js'
import { scratchKernel } from '../scratch-kernel.js'

/** The exports of assembly/index.ts. */
interface Kernel {
  unfilter(source: number, step: number, target: number, kept: number, width: number, rows: number): number
}

export interface RowLayout {
  /** In pixels, or in bytes where a pixel is smaller than that. */
  width: number
  height: number
  /** A pixel's bytes in the file, and how many of them are wanted. */
  step: number
  kept: number
}

const SLACK_BYTES = 16
/** A strip stays in a core's own cache. */
const STRIP_BYTES = 32_768
const MOST_KEPT_BYTES = 2 ** 22

const kernelWith = scratchKernel<Kernel>(new URL('./filters.wasm', import.meta.url), MOST_KEPT_BYTES)

/** Fills `target` from rows that each start with the number of their filter. */
export function unfilter(rows: Uint8Array, { width, height, step, kept }: RowLayout, target: Uint8Array): void {
  const storedBytes = 1 + width * step
  const rowBytes = width * kept
  const stripRows = Math.min(height, Math.ceil(STRIP_BYTES / storedBytes))
  // The row above, the strip's result, and its source.
  const source = (1 + stripRows) * rowBytes + SLACK_BYTES
  const { kernel, heap } = kernelWith(source + stripRows * storedBytes + SLACK_BYTES)
  heap.fill(0, 0, rowBytes)
  for (let top = 0; top < height; top += stripRows) {
    const count = Math.min(stripRows, height - top)
    if (top > 0) heap.copyWithin(0, stripRows * rowBytes, (stripRows + 1) * rowBytes)
    heap.set(rows.subarray(top * storedBytes, (top + count) * storedBytes), source)
    if (!kernel.unfilter(source, step, rowBytes, kept, width, count))
      throw corrupt('PNG', 'a row names an unknown filter')
    target.set(heap.subarray(rowBytes, (1 + count) * rowBytes), top * rowBytes)
  }
}
