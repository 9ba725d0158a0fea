import { uninitialisedBytes } from '../../runtime/memory.js'
import { SAMPLES_A_PIXEL, type ImageHeader } from '../codec.js'
import { tooFewPixels } from '../problems.js'
import type { ImageDecodeOptions } from '../raster.js'
import { allocateSamples, unpackRow } from '../packed-rows.js'
import type { StoredSamples } from '../samples.js'
import { unfilter, type RowLayout } from './filters.js'

export interface PngHeader extends ImageHeader {
  interlaced: boolean
}

type Samples = Pick<StoredSamples, 'values' | 'stride'>

/** Each pass of an interlaced image: its first column and row, and its steps across and down. */
const PASSES = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
]

/** Alpha comes last, and is dropped. */
const keptSamples = ({ mode }: ImageHeader): number => (SAMPLES_A_PIXEL[mode] < 3 ? 1 : 3)

function layoutOf(header: ImageHeader): RowLayout {
  const { width, height, mode, bitDepth } = header
  if (bitDepth < 8) return { width: Math.ceil((width * bitDepth) / 8), height, step: 1, kept: 1 }
  return { width, height, step: (SAMPLES_A_PIXEL[mode] * bitDepth) / 8, kept: (keptSamples(header) * bitDepth) / 8 }
}

const storedBytes = ({ width, height, step }: RowLayout): number => height * (1 + width * step)

function readPass(rows: Uint8Array, pass: ImageHeader, into?: ImageDecodeOptions['into']): Samples['values'] {
  const { width, height, bitDepth } = pass
  const layout = layoutOf(pass)
  if (rows.length < storedBytes(layout)) throw tooFewPixels('PNG')
  const rowBytes = layout.width * layout.kept
  // Only 8-bit colour is the result as it stands.
  const packed = ((layout.kept === 3 && into) || uninitialisedBytes)(height * rowBytes).subarray(0, height * rowBytes)
  unfilter(rows, layout, packed)
  if (bitDepth === 8) return packed
  const count = width * keptSamples(pass)
  const values = allocateSamples(height * count, bitDepth)
  for (let row = 0; row < height; row++)
    unpackRow(packed.subarray(row * rowBytes), bitDepth, values.subarray(row * count, (row + 1) * count))
  return values
}

/** The samples of a PNG without alpha, from its inflated rows. */
export function readRows(rows: Uint8Array, header: PngHeader, into?: ImageDecodeOptions['into']): Samples {
  const stride = keptSamples(header)
  if (!header.interlaced) return { values: readPass(rows, header, into), stride }
  const values = allocateSamples(header.width * header.height * stride, header.bitDepth)
  for (const [left, top, across, down] of PASSES) {
    const [width, height] = [Math.ceil((header.width - left) / across), Math.ceil((header.height - top) / down)]
    if (width <= 0 || height <= 0) continue
    const pass = { ...header, width, height }
    const part = readPass(rows, pass)
    rows = rows.subarray(storedBytes(layoutOf(pass)))
    for (let y = top, from = 0; y < header.height; y += down) {
      for (let x = left; x < header.width; x += across) {
        for (let sample = 0; sample < stride; sample++) values[(y * header.width + x) * stride + sample] = part[from++]
      }
    }
  }
  return { values, stride }
}
