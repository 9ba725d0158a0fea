import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseSettings } from '../../config/parse.js'
import type { Objects } from '../../dataset/objects.js'
import type { Field } from '../../dataset/sample.js'
import { SharedMemoryDataset, Tensor } from '../../index.js'
import { EpochLoader } from '../../loader/epoch-loader.js'
import { planLoader } from '../../loader/plan/loader-plan.js'
import { moduleFile, numbers } from '../../loader/testing/loaders.js'
import { fixedOps, opSchema } from '../schemas.js'

const [HEIGHT, WIDTH] = [30, 40]
type Box = [number, number, number, number]

/** Object k is painted with the level k + 1, and has a keypoint at its middle and one that is not there. */
function scene(...boxes: Box[]) {
  const masks = Tensor.zeros('uint8', [boxes.length, HEIGHT, WIDTH])
  const image = Tensor.zeros('uint8', [1, HEIGHT, WIDTH])
  boxes.forEach(([left, top, right, bottom], row) => {
    for (let y = top; y < bottom; y++) {
      masks.row(row).data.fill(1, y * WIDTH + left, y * WIDTH + right)
      image.data.fill(row + 1, y * WIDTH + left, y * WIDTH + right)
    }
  })
  const middles = boxes.flatMap(([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2, 2, 0, 0, 0])
  return {
    image,
    boxes: Tensor.from('float32', boxes.flat(), [boxes.length, 4]),
    labels: Tensor.from(
      'int64',
      [...boxes.keys()].map((row) => row + 1),
      [boxes.length],
    ),
    masks,
    keypoints: Tensor.from('float32', middles, [boxes.length, 2, 3]),
  }
}

const SCENES = [scene([2, 2, 12, 12], [24, 16, 38, 28], [16, 4, 22, 14]), scene(), scene([10, 10, 30, 20])]

async function load(settings: object, fields?: string[], keypoints: object = { swaps: [[0, 1]] }) {
  const description = SharedMemoryDataset.from(SCENES, { images: ['image'] }).describe()
  const declared = description.fields.map((field): Field => {
    if (field.name === 'image') return field
    const objects = { of: 'image', holds: field.name, format: 'xyxy', ...keypoints } as Objects
    return { ...field, shape: field.shape.with(0, null), objects }
  })
  const parsed = parseSettings({ workers: 0, batchSize: 3, ...settings })
  const loader = new EpochLoader(planLoader({ ...description, fields: declared }, parsed, {}, { fields }), {})
  try {
    const copies = async () => {
      const lent = await loader.peek(0, [0, 1, 2])
      const batch = Object.fromEntries(
        Object.entries(lent.values).map(([name, value]) => [name, (value as Tensor).clone()]),
      )
      lent.release()
      return batch
    }
    const first = await copies()
    if (parsed.cache !== 'none') expect(await copies()).toEqual(first)
    return first
  } finally {
    await loader.close()
  }
}

const through = (...image: object[]) => ({ transforms: { image } })
const FLIP = { op: 'randomHorizontalFlip', p: 1 }
const MIDDLE = { op: 'centerCrop', size: [30, 14] }
const SANITIZE = { op: 'sanitizeBoundingBoxes', minSize: 2 }
const IOU = { op: 'randomIoUCrop' }

describe('objects', () => {
  it('are padded to the largest count, labels with −1', async () => {
    const batch = await load({})
    expect(Object.keys(batch).filter((name) => name.startsWith('masks'))).toEqual(['masks', 'masks__lengths'])
    expect(numbers(batch.masks__lengths)).toEqual([3, 0, 1])
    expect(numbers(batch.labels)).toEqual([1, 2, 3, -1, -1, -1, 1, -1, -1])
    const padded = await load({ collate: { kind: 'pad', padValue: 7 } })
    expect(padded).toMatchObject(batch)
    expect(padded.masks__mask.shape).toEqual([3, 3])
  })

  it('stay on their pixels through any chain of ops', async () => {
    const op = fc.constantFrom<object>(
      { op: 'randomHorizontalFlip' },
      { op: 'randomVerticalFlip' },
      { op: 'randomRotation', degrees: 90, expand: true },
      { op: 'randomAffine', degrees: 30, translate: [0.2, 0.2], shear: 10 },
      { op: 'randomPerspective', distortionScale: 0.3, interpolation: 'nearest' },
      { op: 'randomResizedCrop', size: 36, scale: [0.5, 1], interpolation: 'nearest' },
      { op: 'randomCrop', size: 28, padding: 3, padIfNeeded: true },
      { op: 'letterbox', size: [33, 48], interpolation: 'nearest' },
      { op: 'randomZoomOut', sideRange: [1, 1.5] },
      MIDDLE,
    )
    const property = fc.asyncProperty(fc.array(op, { maxLength: 3 }), fc.nat(), async (ops, seed) => {
      const batch = await load({ ...through(...ops, SANITIZE), seed, collate: { kind: 'pad' } })
      const [, count, , width] = batch.masks.shape
      const [levels, labels] = [numbers(batch.image.row(0)), numbers(batch.labels)]
      for (let row = 0; row < count && labels[row] > 0; row++) {
        const [left, top, right, bottom] = numbers(batch.boxes.row(0).row(row))
        const isInBox = (x: number, y: number) => x > left - 2 && x < right + 2 && y > top - 2 && y < bottom + 2
        const mask = numbers(batch.masks.row(0).row(row))
        expect(mask.join()).toBe(levels.map((level) => Number(level === labels[row])).join())
        expect(mask.every((on, at) => !on || isInBox((at % width) + 0.5, Math.floor(at / width) + 0.5))).toBe(true)
        const points = numbers(batch.keypoints.row(0).row(row))
        for (const at of [0, 3]) expect(points[at + 2] === 0 || isInBox(points[at], points[at + 1])).toBe(true)
      }
    })
    await fc.assert(property, { seed: 1, numRuns: 60 })
  })

  it("keep to the image where centerCrop pads it by 3, and v2's boxes move a pixel further", async () => {
    const { image, boxes } = await load(through({ op: 'centerCrop', size: [HEIGHT + 3, WIDTH + 3] }))
    expect(numbers(image).indexOf(1)).toBe(3 * (WIDTH + 3) + 3)
    expect(numbers(boxes.row(0).row(0))).toEqual([3, 3, 13, 13])
  })

  it('swap sides in a mirror, and lose a keypoint that is cropped away', async () => {
    const first = async (...ops: object[]) => numbers((await load(through(...ops))).keypoints.row(0).row(0))
    expect(await first(FLIP)).toEqual([0, 0, 0, 32, 7, 2])
    expect(await first(FLIP, { ...FLIP, op: 'randomVerticalFlip' })).toEqual([32, 22, 2, 0, 0, 0])
    expect(await first(MIDDLE, { op: 'pad', padding: 20 })).toEqual([0, 0, 0, 0, 0, 0])
    await expect(load({ ...through(FLIP), onError: 'skip' }, undefined, {})).rejects.toThrow(/which keypoints/)
  })

  it('go from all their fields when they are dropped, wherever the op is listed', async () => {
    const convert = { op: 'convertBoundingBoxFormat', format: 'CXCYWH' }
    const batch = await load(through(MIDDLE, { op: 'normalize', mean: 0, std: 1 }, SANITIZE, convert))
    expect(numbers(batch.labels)).toEqual([2, 3, -1, -1, 1, -1])
    expect(numbers(batch.boxes.row(0))).toEqual([12.5, 22, 3, 12, 6, 9, 6, 10])
    for (const name of ['boxes', 'masks', 'keypoints']) expect(numbers(batch[`${name}__lengths`])).toEqual([2, 0, 1])
    const apart = await load({ transforms: { boxes: [SANITIZE, convert], image: [MIDDLE] } })
    expect({ ...apart, image: batch.image }).toEqual(batch)
  })

  it.for(['boxes', 'labels', 'masks', 'image'])('give the same %s when nothing else is loaded', async (name) => {
    const settings = { ...through(IOU, SANITIZE, { op: 'resize', size: [20, 20] }), seed: 3, cache: 'decoded' }
    const [all, alone] = [await load(settings), await load(settings, [name])]
    expect(all).toMatchObject(alone)
    expect(Object.keys(alone).filter((key) => !key.includes('__'))).toEqual([name])
  })

  it('give up on a crop that no box allows', async () => {
    const { image } = await load({ ...through({ ...IOU, samplerOptions: [0.99], maxScale: 0.5, trials: 1 }) })
    expect(image.shape).toEqual([3, 1, HEIGHT, WIDTH])
  })

  it('keep their fill in evaluation', async () => {
    const crop = opSchema.parse({ op: 'randomCrop', size: 44, padIfNeeded: true, fill: { image: 9, masks: 255 } })
    const { image, masks } = await load(through(...fixedOps([crop])))
    expect([numbers(image)[0], numbers(masks)[0]]).toEqual([9, 255])
  })

  it.for([
    [{ boxes: [FLIP] }, /belongs to the image[^]*"transforms.image"/],
    [{ boxes: [{ op: 'cast', dtype: 'int32' }, SANITIZE] }, /before cast[^]*Put it first/],
    [{ image: [{ op: 'pad', padding: 2, paddingMode: 'reflect' }] }, /no box[^]*"constant"/],
    [{ image: [{ op: 'pad', padding: 2, fill: { mask: 255 } }] }, /names the field "mask"/],
    [{ image: [{ op: 'pad', padding: 2, fill: [1, 2, 3] }] }, /3 values, and the field has 1 channel/],
  ] as const)('refuse %j', async ([transforms, message]) => {
    await expect(load({ transforms })).rejects.toThrow(message)
  })

  it("stop when the user's code changes their image's size", async () => {
    const path = moduleFile(`export default () => ({ dtype: 'uint8', shape: [1, 1, 1], data: Uint8Array.of(1) })`)
    await expect(load(through({ op: 'module', path }))).rejects.toThrow(/changed its size/)
  })
})
