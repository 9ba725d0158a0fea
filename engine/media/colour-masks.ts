import { BatchscopeError } from '../errors/errors.js'
import { allocateRaster, hasEightBits, type DecodedImage, type Raster } from './raster.js'

const packed = (levels: ArrayLike<number>, at = 0): number =>
  (levels[at] << 16) | (levels[at + 1] << 8) | levels[at + 2]

/** As "dataset.maskColors" has it. */
export function spellColour(colour: number): string {
  return [colour >> 16, (colour >> 8) & 255, colour & 255].join()
}

/** Adds an RGB image's colours to `colours`, until there are more than `most`. */
export function gatherColours({ pixels }: DecodedImage, colours: Set<number>, most: number): void {
  for (let at = 0, last = -1; at < pixels.length && colours.size <= most; at += 3) {
    const colour = packed(pixels, at)
    if (colour !== last) colours.add((last = colour))
  }
}

export function coloursToMask(image: DecodedImage, colours: Record<string, number>): Raster {
  if (!hasEightBits(image))
    throw new BatchscopeError('DTYPE_MISMATCH', 'The mask is 16-bit grey, and has no colours.\nSave it in RGB.')
  const ids = new Map(Object.entries(colours).map(([colour, id]) => [packed(colour.split(',').map(Number)), id]))
  const mask = allocateRaster(image, 1)
  let [last, id]: [number, number | undefined] = [-1, undefined]
  for (let at = 0; at < mask.pixels.length; at++) {
    const colour = packed(image.pixels, 3 * at)
    if (colour !== last) id = ids.get((last = colour))
    if (id === undefined) {
      const message = `The mask has the colour "${spellColour(colour)}", which has no class id.\nAdd it to "dataset.maskColors", or exclude the sample.`
      throw new BatchscopeError('DATA_CORRUPT', message)
    }
    mask.pixels[at] = id
  }
  return mask
}
