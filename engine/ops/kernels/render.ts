import { alignUp, copyBytes } from '../../runtime/memory.js'
import { isWhole, outputLength, type Axis, type Geometry } from '../picture/geometry.js'
import { reachOf, sourcePositions, tapCount } from '../picture/taps.js'
import { kernel, layOut } from './memory.js'

/** uint8 pixels: `[H, W, 3]` when interleaved, and otherwise `[C, H, W]`. */
export interface Levels {
  pixels: Uint8Array
  width: number
  height: number
  channels: number
  interleaved: boolean
}

/** `level × scale[c] + bias[c]`, in float32. */
export interface Affine {
  scale: number[]
  bias: number[]
}

/** `filterRgbRows` works in whole bands of four rows. */
const SPARE_ROWS = 3

/** Writes the taps of an axis into kernel memory. `scratch` takes a float64 for each of `count`. */
function placeTaps(axis: Axis, count: number, startsAt: number, weightsAt: number, scratch: number): void {
  const { numberPositions, weighTaps, memory } = kernel()
  const outputs = outputLength(axis)
  const positions = sourcePositions(axis)
  if (positions) new Int32Array(memory.buffer, startsAt, outputs).set(positions)
  else numberPositions(startsAt, outputs)
  weighTaps(startsAt, outputs, weightsAt, count, tapCount(axis), axis.length, axis.resized, reachOf(axis), scratch)
}

/** Applies `affine` to planes that lie one after another in kernel memory, cycling through its channels. */
function scalePlanes(
  source: number,
  planes: number,
  planeSize: number,
  target: number,
  { scale, bias }: Affine,
): Uint8Array {
  const { scaleLevels, memory } = kernel()
  for (let plane = 0; plane < planes; plane++) {
    const channel = plane % scale.length
    scaleLevels(source + plane * planeSize, planeSize, target + plane * planeSize * 4, scale[channel], bias[channel])
  }
  return new Uint8Array(memory.buffer, target, planes * planeSize * 4)
}

/** Normalises planes that were written to `kernelInput`. The result lasts until the kernel's next use. */
export function scaleInput(planes: number, planeSize: number, affine: Affine): Uint8Array {
  const [source, target] = layOut(planes * planeSize, planes * planeSize * 4)
  return scalePlanes(source, planes, planeSize, target, affine)
}

/**
 * Crops, resamples, flips, pads and normalises in kernel memory. The result is planar, uint8 or with `affine` float32,
 * and lasts until the kernel's next use.
 */
export function renderLevels(image: Levels, { x, y }: Geometry, affine?: Affine): Uint8Array {
  const { pixels, channels, interleaved } = image
  const unchanged = !interleaved && isWhole(x, image.width) && isWhole(y, image.height)
  if (unchanged && !affine) return pixels
  const { filterRgbRows, filterPlaneRows, filterColumns, filterColumnsScaled, toOffsets, memory } = kernel()
  const inPlace = pixels.buffer === memory.buffer
  const pixelSize = interleaved ? 3 : 1
  const stride = image.width * pixelSize
  const width = outputLength(x)
  const height = outputLength(y)
  const paddedWidth = alignUp(width, 8)
  const xTaps = alignUp(tapCount(x), 2)
  const yTaps = alignUp(tapCount(y), 2)
  const middlePlane = paddedWidth * (y.length + yTaps + SPARE_ROWS)
  const planeBytes = width * height * (affine ? 4 : 1)
  // Growing the memory detaches `pixels` when they lie in it, so its place is noted first.
  const source = inPlace ? pixels.byteOffset : 0
  const [, xStartsAt, xWeightsAt, yStartsAt, yWeightsAt, scratch, band, middle, result] = layOut(
    source + pixels.length + SPARE_ROWS * stride + xTaps * pixelSize,
    paddedWidth * 4,
    paddedWidth * xTaps * 2,
    height * 4,
    height * yTaps * 2,
    Math.max(xTaps, yTaps) * 8,
    paddedWidth * 16,
    middlePlane * channels,
    planeBytes * channels,
  )
  const heap = new Uint8Array(memory.buffer)
  const planes = interleaved ? 1 : channels
  const windowTop = (plane: number): number => (plane * image.height + y.start) * stride
  for (let plane = 0; plane < planes && !inPlace; plane++) {
    copyBytes(heap, windowTop(plane), pixels.subarray(windowTop(plane), windowTop(plane) + y.length * stride))
  }
  if (unchanged && affine) return scalePlanes(source, channels, width * height, result, affine)

  heap.fill(0, xStartsAt + 4 * width, xStartsAt + 4 * paddedWidth)
  placeTaps(x, xTaps, xStartsAt, xWeightsAt, scratch)
  toOffsets(xStartsAt, width, pixelSize, scratch)
  placeTaps(y, yTaps, yStartsAt, yWeightsAt, scratch)
  toOffsets(yStartsAt, height, paddedWidth, scratch)
  // A crop after the resize leaves rows that nothing draws on.
  const span = new Int32Array(memory.buffer, scratch, 2)
  const firstRow = span[0]
  const rows = Math.min(y.length, span[1] + yTaps) - firstRow

  for (let plane = 0; plane < planes; plane++) {
    const window = source + windowTop(plane) + firstRow * stride + x.start * pixelSize
    const target = middle + plane * middlePlane + firstRow * paddedWidth
    if (interleaved)
      filterRgbRows(window, stride, rows, xStartsAt, xWeightsAt, xTaps, target, paddedWidth, middlePlane, band)
    else filterPlaneRows(window, stride, rows, xStartsAt, xWeightsAt, xTaps, target, paddedWidth)
  }
  for (let plane = 0; plane < channels; plane++) {
    const filtered = middle + plane * middlePlane
    const target = result + plane * planeBytes
    if (affine) {
      const scale = affine.scale[plane % affine.scale.length]
      const bias = affine.bias[plane % affine.scale.length]
      filterColumnsScaled(filtered, paddedWidth, yStartsAt, yWeightsAt, yTaps, target, width, height, scale, bias)
    } else filterColumns(filtered, paddedWidth, yStartsAt, yWeightsAt, yTaps, target, width, height)
  }
  return heap.subarray(result, result + planeBytes * channels)
}
