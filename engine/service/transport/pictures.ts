import { promisify } from 'node:util'
import { constants, deflateRaw, inflateRaw } from 'node:zlib'
import type { ImagePreview } from '../../inspect/preview/preview-types.js'

type Raster = ImagePreview['raster']

/** A copy of `value` in which `change` has given the pixels of each picture. */
async function mapPictures(value: unknown, change: (raster: Raster) => Promise<Uint8Array>): Promise<unknown> {
  const changes: Promise<unknown>[] = []
  function copy(part: unknown): unknown {
    if (Array.isArray(part)) return part.map(copy)
    if (typeof part !== 'object' || part === null || Object.getPrototypeOf(part) !== Object.prototype) return part
    const preview = part as Partial<ImagePreview>
    if (preview.kind !== 'image' || !preview.raster) {
      return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, copy(inner)]))
    }
    const raster = { ...preview.raster }
    changes.push(change(preview.raster).then((pixels) => (raster.pixels = pixels)))
    return { ...preview, raster }
  }
  const copied = copy(value)
  await Promise.all(changes)
  return copied
}

/** Loses nothing, since the app shows what a model gets. Photos deflate well only as steps from pixel to pixel. */
export function compressPictures(result: unknown): Promise<unknown> {
  return mapPictures(result, ({ pixels, channels }) => {
    const steps = new Uint8Array(pixels)
    for (let at = channels; at < steps.length; at++) steps[at] -= pixels[at - channels]
    return promisify(deflateRaw)(steps, { strategy: constants.Z_RLE })
  })
}

export function expandPictures(result: unknown): Promise<unknown> {
  return mapPictures(result, async ({ pixels: deflated, channels }) => {
    const pixels = new Uint8Array(await promisify(inflateRaw)(deflated))
    for (let at = channels; at < pixels.length; at++) pixels[at] += pixels[at - channels]
    return pixels
  })
}
