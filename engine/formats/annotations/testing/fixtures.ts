import { openReader } from '../../../dataset/description.js'
import { encodeJpeg } from '../../../media/encode.js'
import { encodePng } from '../../../media/testing/png.js'
import { Tensor } from '../../../tensor/tensor.js'
import type { Source } from '../../source.js'

/** Noise, so that no two are duplicates. */
function noise(width: number, height: number, seed: number) {
  const pixels = Uint8Array.from(
    { length: 3 * width * height },
    (_, at) => Math.imul(at + seed, at * seed + 2654435761) >>> 24,
  )
  return { width, height, channels: 3 as const, pixels }
}

let made = 0

export function photo(width = 40, height = 20) {
  return encodePng(noise(width, height, 7919 * ++made))
}

/** A JPEG that is stored at 40×20, with an EXIF orientation. */
export function turned(orientation: number) {
  const jpeg = encodeJpeg(noise(40, 20, 7919 * ++made), 90)
  const exif = Buffer.from(
    `ffe100224578696600004d4d002a000000080001011200030000000100${orientation.toString(16).padStart(2, '0')}000000000000`,
    'hex',
  )
  return Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)])
}

export function classMask(id = 1, width = 40, height = 20) {
  return encodePng({ width, height, channels: 1, pixels: new Uint8Array(width * height).fill(id, 5) })
}

/** Its first pixel is black. */
export function colourMask(...colour: number[]) {
  const pixels = Uint8Array.from({ length: 3 * 40 * 20 }, (_, at) => (at < 3 ? 0 : colour[at % 3]))
  return encodePng({ width: 40, height: 20, channels: 3, pixels })
}

export function coco(images: (string | object)[], annotations: object[], categories = ['cat', 'dog']) {
  return JSON.stringify({
    images: images.map((image, at) => ({
      id: at + 1,
      width: 40,
      height: 20,
      ...(typeof image === 'string' ? { file_name: image } : image),
    })),
    annotations: annotations.map((each, at) => ({
      id: 101 + at,
      image_id: 1,
      category_id: 1,
      bbox: [1, 2, 3, 4],
      ...each,
    })),
    categories: categories.map((name, at) => ({ id: at + 1, name })),
  })
}

/** Each object is its name and its four numbers. */
export function voc(objects: string[], width = 40, height = 20) {
  const elements = objects.map((object) => {
    const [name, ...sides] = object.split(' ')
    const box = ['xmin', 'ymin', 'xmax', 'ymax'].map((side, at) => `<${side}>${sides[at]}</${side}>`).join('')
    return `<object><name>${name}</name><difficult>${sides[4] ?? 0}</difficult><bndbox>${box}</bndbox></object>\n`
  })
  return `<annotation>\n<size><width>${width}</width><height>${height}</height></size>\n${elements.join('')}</annotation>\n`
}

/** One field of each sample, by its key, with tensors as flat lists. */
export async function valuesOf({ splits }: Source, field: string, split = 'train') {
  const reader = await openReader(structuredClone(splits[split]))
  const values: Record<string, unknown> = {}
  for (let index = 0; index < splits[split].length; index++) {
    const value = (await reader.read(index, [field]))[field]
    values[reader.key(index)] = value instanceof Tensor ? value.toArray().map(Number) : value
  }
  reader.close?.()
  return values
}

/** Each split's keys, with the names of their objects. */
export async function objectsOf(source: Source) {
  const splits: Record<string, string> = {}
  for (const [split, description] of Object.entries(source.splits)) {
    const reader = await openReader(description)
    const labelled = description.fields.some(({ name }) => name === 'labels')
    const labels = labelled ? await valuesOf(source, 'labels', split) : {}
    splits[split] = Array.from({ length: description.length }, (_, index) => {
      const key = reader.key(index)
      return labelled
        ? `${key}=${(labels[key] as number[]).map((label) => source.classes[label] ?? label).join()}`
        : key
    }).join(' ')
  }
  return splits
}
