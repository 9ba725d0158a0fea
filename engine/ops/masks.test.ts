import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { moduleDataset, Tensor } from '../index.js'
import { collect, loaderOf, moduleFile, numbers } from '../loader/testing/loaders.js'
import { batchOf } from './testing/batches.js'

const ramp = Tensor.from('uint8', [...Array(120).keys()], [1, 10, 12])
const flat = ramp.reshape([10, 12])
const FLIP = { op: 'randomHorizontalFlip' }
const CROP = { op: 'randomResizedCrop', size: 7 }
const eight = (sample: object) => Array<object>(8).fill(sample)
const nearest = (ops: object[]) =>
  ops.map((op) =>
    'size' in op && /resize/i.test(String((op as never)['op'])) ? { ...op, interpolation: 'nearest' } : op,
  )

describe('a mask', () => {
  it('shows the pixels that its image shows, whichever of its ops it repeats', async () => {
    const op = fc.constantFrom(
      FLIP,
      CROP,
      { op: 'randomVerticalFlip' },
      { op: 'randomCrop', size: 6, padding: 2, padIfNeeded: true },
      { op: 'resize', size: [9, 14], interpolation: 'bicubic' },
      { op: 'centerCrop', size: 8 },
    )
    const chain = fc.uniqueArray(fc.tuple(op, fc.boolean()), { minLength: 1, maxLength: 4, selector: ([one]) => one })
    const mask = fc.constantFrom(flat, ramp, flat.cast('int64'), ramp.cast('float32'))
    const property = fc.asyncProperty(chain, mask, fc.boolean(), async (steps, mask, isImage) => {
      const ops = steps.map(([one]) => one)
      const transforms = { mask: steps.filter(([, repeated]) => repeated).map(([one]) => one), image: ops }
      const asImage = isImage && mask === ramp
      const options = { transforms, ...(asImage && { decode: { indices: ['mask'] } }) }
      const batch = await batchOf(eight({ mask, image: ramp }), options, asImage ? ['image', 'mask'] : ['image'])
      const expected = await batchOf(eight({ image: ramp }), { transforms: { image: nearest(ops) } })
      expect(numbers(batch.mask)).toEqual(numbers(expected.image))
      expect(batch.mask).toMatchObject({ dtype: mask.dtype })
    })
    await fc.assert(property, { seed: 1, numRuns: 60 })
  })

  it('invents no class when it is resized by itself, even from another size', async () => {
    const mask = Tensor.from('uint8', [0, 7, 7, 0], [2, 2])
    const resize = [{ op: 'resize', size: [5, 6] }]
    const batch = await batchOf([{ image: ramp, mask }], { transforms: { image: resize, mask: resize } })
    expect(batch.mask).toMatchObject({ shape: [1, 5, 6] })
    expect(new Set(numbers(batch.mask))).toEqual(new Set([0, 7]))
  })

  it('is padded with 0, or with the fill of the crop that it repeats', async () => {
    const pad = { op: 'randomCrop', size: [12, 14], padding: 1, fill: 9 }
    const corner = async (mask: object[]) =>
      numbers((await batchOf([{ image: ramp, mask: flat }], { transforms: { image: [pad], mask } })).mask)[0]
    expect([await corner([]), await corner([{ ...pad, fill: 255 }])]).toEqual([0, 255])
  })

  it('is known as a target of small integers beside a float image', async () => {
    const y = Tensor.from('uint8', [0, 7, 7, 0], [2, 2])
    const resize = [{ op: 'resize', size: [5, 6] }]
    const batch = await batchOf([{ x: y.cast('float32'), y }], { transforms: { x: resize, y: resize } })
    expect(new Set(numbers(batch.y))).toEqual(new Set([0, 7]))
  })

  it('is known by its dtype and size where its name says nothing', async () => {
    const { x, y } = await batchOf(eight({ x: ramp, y: flat.cast('int64') }), { transforms: { x: [FLIP] } })
    expect(numbers(y)).toEqual(numbers(x))
  })

  it.for([
    { op: 'colorJitter' },
    { op: 'grayscale' },
    { op: 'randomErasing' },
    { op: 'normalize', mean: 0, std: 1, scale: true },
  ])('refuses $op, until it is said to be no mask', async (op) => {
    const transforms = { mask: [op] }
    await expect(batchOf([{ mask: ramp }], { transforms })).rejects.toThrow(/class ids[^]*"decode.indices"/)
    expect((await batchOf([{ mask: ramp }], { transforms, decode: { indices: [] } })).mask).toBeInstanceOf(Tensor)
  })

  it('refuses to follow an image of another size', async () => {
    const uneven = [{ image: ramp, mask: Tensor.zeros('uint8', [5, 5]) }]
    await expect(batchOf(uneven, { transforms: { image: [FLIP] } })).rejects.toThrow(
      /5×5 and "image" is 10×12[^]*"follow"/,
    )
  })
})

describe('what could fall out of line', () => {
  it.for([
    ['a second image', { other: ramp }, { image: [FLIP] }, 'other'],
    ['a second image with the same ops', { other: ramp }, { image: [FLIP], other: [FLIP] }, 'other'],
    ['an array of the same size', { depth: flat.cast('float32') }, { image: [FLIP] }, 'depth'],
    ['boxes that no format declared', { boxes: Tensor.zeros('float32', [2, 4]) }, { image: [FLIP] }, 'boxes'],
    ['a mask between two images', { other: ramp, mask: flat }, { image: [{ op: 'centerCrop', size: 4 }] }, 'mask'],
    ['a mask with draws of its own', { mask: flat }, { image: [CROP], mask: [FLIP] }, 'mask'],
    ['a mask that moves alone', { mask: flat }, { mask: [FLIP] }, 'mask'],
  ] as const)('stops for %s, until it is called independent', async ([, rest, transforms, name]) => {
    const images = 'other' in rest ? ['image', 'other'] : ['image']
    const attempt = (follow = {}) => batchOf([{ image: ramp, ...rest }], { transforms, follow }, images)
    await expect(attempt()).rejects.toMatchObject({ code: 'CONFIG_INVALID', details: { path: `follow.${name}` } })
    expect(await attempt({ [name]: null })).toHaveProperty(name)
  })

  it('gives a second image the sampling of the ops that it repeats', async () => {
    const options = { transforms: { image: [CROP, FLIP], other: [CROP] }, follow: { other: 'image' } }
    const { image, other } = await batchOf(eight({ image: ramp, other: ramp }), options, ['image', 'other'])
    expect(other).toEqual(image)
    expect(new Set(Array.from({ length: 8 }, (_, at) => numbers((image as Tensor).row(at)).join())).size).toBe(8)
  })

  it("tells a module's undeclared fields apart by their values", async () => {
    const grid = `{ dtype: 'uint8', shape: [2, 2], data: Uint8Array.of(1, 2, 3, 4) }`
    const load = async (fields: string) => {
      const dataset = await moduleDataset(
        moduleFile(`export default { length: 1, get: () => ({ image: ${grid}, ${fields} }) }`),
      )
      const transforms = { image: [{ op: 'randomHorizontalFlip' as const, p: 1 }] }
      return (await collect(loaderOf(dataset, { workers: 0, onError: 'skip', transforms })))[0]
    }
    const { mask, label } = await load(`mask: ${grid}, label: 3, tokens: Int32Array.of(1, 2)`)
    expect([numbers(mask), numbers(label)]).toEqual([[2, 1, 4, 3], [3]])
    await expect(load(`depth: ${grid}`)).rejects.toThrow(/as large as "image"[^]*"follow": \{ "depth": "image" \}/)
  })
})
