import type { BoxSettings } from '../../../dataset/box-options.js'
import type { Field, RawSample } from '../../../dataset/sample.js'
import { percent } from '../../../errors/wording.js'
import type { Size } from '../../../media/raster.js'
import type { IndexContext } from '../../format.js'
import { questionError, type Offer } from '../../question.js'
import { cornersOf, isBox, writtenBoxes, type Convention, type Part } from './cells.js'
import { areCorners, fromRows } from './find-columns.js'
import { sizeOfImage } from './reader.js'

const TITLES: Record<Convention['format'], string> = {
  xywh: 'Left, top, width and height',
  xyxy: 'Left, top, right and bottom',
  cxcywh: 'Centre, width and height',
  yxyx: 'Top, left, bottom and right',
}
/** Fewer boxes than this may fit a wrong convention by chance. */
const FEWEST_BOXES = 8
const SLACK = 0.02

export const NOT_BOXES: Offer = { title: 'Leave the columns as they are', dataset: { boxes: false } }

export function spellParts(parts: Part[]): NonNullable<BoxSettings['column']> {
  const names = parts.map((part) => part.join('.'))
  return names.length > 1 ? names : names[0]
}

function fits([left, top, right, bottom]: number[], { width, height }: Size): boolean {
  const reach = Math.max(-left / width, -top / height, right / width - 1, bottom / height - 1)
  return left < right && top < bottom && reach <= SLACK
}

/** How boxes are written: as the config says, or else in the only way that puts them inside their images. */
export function conventionOf(
  rows: RawSample[],
  parts: Part[],
  image: Field,
  { root, options, warn }: Pick<IndexContext, 'root' | 'options' | 'warn'>,
): Convention {
  const given = options.boxes || {}
  const seen = fromRows(rows, (row) => {
    const size = sizeOfImage(row[image.name], image)
    return writtenBoxes(row, parts).flatMap((box) => (isBox(box) ? [{ box, size }] : []))
  })
  const small = seen.filter(({ box }) => box.every((value) => value <= 1 + SLACK))
  const normalized = given.normalized ?? small.length > seen.length / 2
  const stated = given.format ?? (areCorners(parts) ? 'xyxy' : undefined)
  if (stated) return { format: stated, normalized }
  // TensorFlow's order is rare in pixels. In shares, nothing tells it from xyxy.
  const formats = (Object.keys(TITLES) as Convention['format'][]).filter((format) => normalized || format !== 'yxyx')
  const ranked = formats
    .map((format) => {
      const inside = seen.filter(({ box, size }) => fits(cornersOf(box, format, normalized ? size : undefined), size))
      return { format, share: inside.length / Math.max(1, seen.length) }
    })
    .sort((a, b) => b.share - a.share)
  const [best, next] = ranked
  const column = spellParts(parts)
  if (seen.length >= FEWEST_BOXES && best.share >= 0.98 && next.share < 0.85) {
    warn(
      `Read "${String(column)}" as ${best.format}, since only so do the boxes fit their images. "dataset.boxes" states it.`,
    )
    return { format: best.format, normalized }
  }
  const offers = ranked.map(({ format, share }) => ({
    title: `${TITLES[format]}, in ${normalized ? "shares of the image's size" : 'pixels'}: ${percent(share)} fit their images`,
    dataset: { boxes: { ...given, column, format, normalized } },
  }))
  const cause = `"${String(column)}" holds boxes, and does not say what their four numbers are`
  throw questionError(root, cause, [...offers, NOT_BOXES], 'State it in "dataset.boxes", as in { "format": "xywh" }.')
}
