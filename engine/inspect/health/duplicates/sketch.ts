import type { Raster } from '../../../media/raster.js'
import { Generator } from '../../../sampling/generator.js'
import { resizeRaster } from '../../../ops/picture/resize-raster.js'

// A sketch is what survives resizing and recompression: brightness on a 16×16 grid, then two colour differences on
// a 4×4 grid.
const SIDE = 16
const CELLS = SIDE * SIDE
const COLOUR_CELLS = 16
export const SKETCH_BYTES = CELLS + 2 * COLOUR_CELLS

/** Each table has a 32-bit hash. Alike sketches very probably agree in at least one. */
export const HASH_TABLES = CELLS / 32

/** The root-mean-square difference that a copy may have: some levels for rounding, and a share of the contrast. */
const PHOTO_TOLERANCE = { levels: 1, share: 0.08 }
/** Icons and digits differ from each other far less than photos do. */
const ICON_TOLERANCE = { levels: 0.6, share: 0.035 }
const SMALLEST_PHOTO_AREA = 64 * 64
const MOST_COLOUR_DIFFERENCE = 5
/** Below this standard deviation, any two pictures would count as alike. */
const LEAST_CONTRAST = 2

const SIGNS = Array.from(new Generator(0).permutation(CELLS), (rank) => (rank % 2 ? 1 : -1))

/** The standard deviation of the brightness. */
export function contrastOf(sketch: Uint8Array): number {
  let [sum, squares] = [0, 0]
  for (let cell = 0; cell < CELLS; cell++) {
    sum += sketch[cell]
    squares += sketch[cell] ** 2
  }
  return Math.sqrt(squares / CELLS - (sum / CELLS) ** 2)
}

/** Undefined for a picture that is too small or too plain to be recognised. */
export function sketchOf(raster: Raster): Uint8Array | undefined {
  if (Math.min(raster.width, raster.height) < SIDE) return undefined
  const { pixels, channels } = resizeRaster(raster, SIDE, SIDE)
  const sketch = new Uint8Array(SKETCH_BYTES)
  const colour = new Float32Array(2 * COLOUR_CELLS)
  if (channels === 1) sketch.set(pixels)
  for (let cell = 0; channels === 3 && cell < CELLS; cell++) {
    const [red, green, blue] = [pixels[3 * cell], pixels[3 * cell + 1], pixels[3 * cell + 2]]
    const brightness = 0.299 * red + 0.587 * green + 0.114 * blue
    const block = 4 * (cell >> 6) + ((cell % SIDE) >> 2)
    sketch[cell] = Math.round(brightness)
    colour[block] += red - brightness
    colour[COLOUR_CELLS + block] += blue - brightness
  }
  colour.forEach((sum, at) => (sketch[CELLS + at] = Math.round(128 + sum / (2 * (CELLS / COLOUR_CELLS)))))
  return contrastOf(sketch) < LEAST_CONTRAST ? undefined : sketch
}

/** Each bit is the side of a random plane that the sketch lies on. A Hadamard transform gives 256 planes cheaply. */
export function hashesOf(sketch: Uint8Array): Uint32Array {
  let sum = 0
  for (let cell = 0; cell < CELLS; cell++) sum += sketch[cell]
  const values = new Int32Array(CELLS)
  for (let cell = 0; cell < CELLS; cell++) values[cell] = (sketch[cell] * CELLS - sum) * SIGNS[cell]
  for (let span = 1; span < CELLS; span *= 2) {
    for (let low = 0; low < CELLS; low++) {
      if (low & span) continue
      const high = values[low + span]
      values[low + span] = values[low] - high
      values[low] += high
    }
  }
  const hashes = new Uint32Array(HASH_TABLES)
  for (let cell = 0; cell < CELLS; cell++) hashes[cell >> 5] |= (values[cell] >>> 31) << (cell & 31)
  return hashes
}

/** The difference in brightness that a copy may have, by the larger one's area. It also bounds that in contrast. */
export function toleranceFor(contrast: number, area: number): number {
  const { levels, share } = area < SMALLEST_PHOTO_AREA ? ICON_TOLERANCE : PHOTO_TOLERANCE
  return levels + share * contrast
}

function isWithin(first: Uint8Array, second: Uint8Array, start: number, end: number, tolerance: number): boolean {
  let budget = tolerance ** 2 * (end - start)
  for (let at = start; at < end && budget >= 0; at++) budget -= (first[at] - second[at]) * (first[at] - second[at])
  return budget >= 0
}

export function areAlike(first: Uint8Array, second: Uint8Array, tolerance: number): boolean {
  return (
    isWithin(first, second, 0, CELLS, tolerance) && isWithin(first, second, CELLS, SKETCH_BYTES, MOST_COLOUR_DIFFERENCE)
  )
}
