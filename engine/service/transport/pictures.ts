import { promisify } from 'node:util'
import { constants, deflateRaw, inflateRaw } from 'node:zlib'
import type { ImagePreview } from '../../inspect/preview/preview-types.js'
import { encodeJpeg } from '../../media/encode.js'
import { decodeImage } from '../../media/image.js'

type Raster = ImagePreview['raster']
/** Its `pixels` are compressed. */
type Packed = Raster & { isJpeg?: true }

/** The largest tile. Only the view of one sample asks for more. */
const THUMBNAIL_SIDE = 768
/** Masks, drawings and tiny pictures deflate to less, and are what JPEG would spoil most. */
const SMALL_BYTES = 3_200
/** Larger thumbnails are for dense screens, whose pixels are too small to show the loss. */
const qualityFor = ({ width, height }: Raster): number => (Math.max(width, height) <= 192 ? 85 : 65)

/** A copy of `value` in which `change` has replaced each picture's raster. */
async function mapPictures(value: unknown, change: (raster: Packed) => Promise<Packed>): Promise<unknown> {
  const changes: Promise<unknown>[] = []
  function copy(part: unknown): unknown {
    if (Array.isArray(part)) return part.map(copy)
    if (typeof part !== 'object' || part === null || Object.getPrototypeOf(part) !== Object.prototype) return part
    const preview = { ...part } as Partial<ImagePreview>
    if (preview.kind !== 'image' || !preview.raster) {
      return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, copy(inner)]))
    }
    changes.push(change(preview.raster).then((raster) => (preview.raster = raster)))
    return preview
  }
  const copied = copy(value)
  await Promise.all(changes)
  return copied
}

/** Whether a call's pictures are only for finding one's way. A batch's show what the model gets, and never are. */
export function asksThumbnails(name: string, input: unknown): boolean {
  return name === 'browse.previews' && (input as { side: number }).side <= THUMBNAIL_SIDE
}

/** Loses nothing, unless it may. Photos deflate well only as steps from pixel to pixel. */
export function compressPictures(result: unknown, mayLose = false): Promise<unknown> {
  return mapPictures(result, async (raster) => {
    const { pixels, channels } = raster
    const steps = new Uint8Array(pixels)
    for (let at = channels; at < steps.length; at++) steps[at] -= pixels[at - channels]
    const exact = await promisify(deflateRaw)(steps, { strategy: constants.Z_RLE })
    const jpeg = mayLose && exact.length > SMALL_BYTES && encodeJpeg(raster, qualityFor(raster))
    return jpeg && jpeg.length < exact.length ? { ...raster, pixels: jpeg, isJpeg: true } : { ...raster, pixels: exact }
  })
}

export function expandPictures(result: unknown): Promise<unknown> {
  return mapPictures(result, async ({ isJpeg, ...raster }) => {
    if (isJpeg) {
      const { width, height, channels, pixels } = decodeImage(raster.pixels, { jpeg: 'fast', exif: 'ignore' })
      return { width, height, channels, pixels: new Uint8Array(pixels) }
    }
    const { channels } = raster
    const pixels = new Uint8Array(await promisify(inflateRaw)(raster.pixels))
    for (let at = channels; at < pixels.length; at++) pixels[at] += pixels[at - channels]
    return { ...raster, pixels }
  })
}
