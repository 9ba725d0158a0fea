import type { Box, Size } from '../../media/raster.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import type { Levels } from '../../ops/kernels/render.js'
import { Picture } from '../../ops/picture/picture.js'
import { uninitialisedBytes } from '../../runtime/memory.js'
import { Clip } from '../../tensor/clip.js'
import { Tensor } from '../../tensor/tensor.js'
import { cropped } from '../decode/field-decoder.js'
import type { PagedContent, PagedFile } from './paged-file.js'

/* How what a decoder gives lies in a paged file. Its form is its kind, channels, height, width and sample rate. */

const Kind = { picture: 0, deepGrey: 1, clip: 2 } as const
/** A picture's page is as many whole rows as fit in this. */
const PAGE_BYTES = 2 ** 14

export function contentOf(value: Picture | Tensor, source: Buffer): PagedContent {
  if (value instanceof Picture) {
    const { pixels, channels, height, width } = value.source as Levels
    const rowBytes = channels * width
    return {
      source,
      form: [Kind.picture, channels, height, width, 0],
      bytes: pixels.subarray(0, height * rowBytes),
      pageBytes: Math.max(1, Math.floor(PAGE_BYTES / rowBytes)) * rowBytes,
    }
  }
  const form =
    value instanceof Clip
      ? [Kind.clip, value.shape[0], 1, value.shape[1], value.sampleRate]
      : [Kind.deepGrey, ...value.shape, 0]
  return { source, form, bytes: value.bytes, pageBytes: PAGE_BYTES }
}

/** The size of an image on which ops can be planned, as they are on an outline of three channels. */
export function plannableSize({ form: [kind, channels, height, width] }: PagedFile): Size | undefined {
  return kind === Kind.picture && channels === 3 ? { width, height } : undefined
}

/** Of a picture it reads only the pages that hold the region's rows, straight into the kernel's memory. */
export function readMedia(stored: PagedFile, region?: Box): Picture | Tensor | undefined {
  const [kind, channels, height, width, sampleRate] = stored.form
  if (kind !== Kind.picture) {
    const bytes = stored.read(uninitialisedBytes)
    if (kind === Kind.clip) return bytes && new Clip({ shape: [channels, width], bytes }, sampleRate)
    return bytes && new Tensor('uint16', [channels, height, width], bytes)
  }
  const rows = stored.pageBytes / (channels * width)
  const first = Math.floor((region?.top ?? 0) / rows)
  const pixels = stored.read(kernelInput, first, region && Math.ceil((region.top + region.height) / rows))
  if (!pixels) return undefined
  const raster = { pixels, width, height: pixels.length / (channels * width), channels: channels as 1 | 3 }
  const picture = Picture.fromRaster(raster)
  if (!region) return picture
  return cropped(picture, {
    left: region.left,
    top: region.top - first * rows,
    width: region.width,
    height: region.height,
  })
}
