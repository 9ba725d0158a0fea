import { readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { openDataset, type DataLoaderOptions } from '../../index.js'
import { sizeForRegions } from '../../media/image.js'
import { decodeCrop } from './crop-decoder.js'
import { createCropIndexes, findIndex, keepIndex } from './crop-indexes.js'
import { collect, digest, loaderOf, photoFolder } from '../testing/loaders.js'

const CENTRE: DataLoaderOptions['transforms'] = { image: [{ op: 'centerCrop', size: 16 }] }
const withoutLastRows = (bytes: Buffer) => Buffer.concat([bytes.subarray(0, -300), bytes.subarray(-2)])

it("keeps a JPEG's index while there is room, and uses it only for the same bytes", () => {
  const folder = photoFolder(2, 160)
  const [bytes, other] = ['cat/000.jpg', 'dog/001.jpg'].map((name) => readFileSync(path.join(folder, name)))
  const options = { jpeg: 'exact', exif: 'ignore' } as const
  const region = { left: 50, top: 10, width: 20, height: 20 }
  const [indexes, none] = [createCropIndexes(1, 1), createCropIndexes(0, 1)]
  const decode = (file: Buffer, kept = indexes) =>
    decodeCrop(file, sizeForRegions(file, options)!, region, options, kept, 0)
  for (const file of [bytes, other, bytes]) {
    const unindexed = decode(file, none)
    expect(unindexed.height).toBeLessThan(40)
    const before = findIndex(indexes, 0)
    expect(decode(file)).toEqual(unindexed)
    const kept = findIndex(indexes, 0)!
    expect(kept).not.toEqual(before)
    expect(decode(file)).toEqual(unindexed)
    expect(findIndex(indexes, 0)!.byteOffset).toBe(kept.byteOffset)
    expect(findIndex(none, 0)).toBeUndefined()
  }
  for (let time = 0; time < 2; time++) expect(() => decode(withoutLastRows(bytes))).toThrow('truncated')
})

it('gives each of many files a share of the room that lets all their indexes be kept', () => {
  const samples = Math.floor(createCropIndexes(2 ** 20, 4096).bytes.length / 1001)
  const indexes = createCropIndexes(samples, 4096)
  for (let sample = 0; sample < samples; sample++) keepIndex(indexes, sample, new Uint8Array(indexes.indexRoom))
  expect(findIndex(indexes, samples - 1)!.length).toBeGreaterThan(980)
})

it('decodes enough for a crop that follows a resize, under every filter', async () => {
  const photos = await openDataset(photoFolder(6, 160))
  const side = fc.integer({ min: 12, max: 400 })
  const filter = fc.constantFrom('nearest', 'bilinear', 'bicubic')
  const same = fc.asyncProperty(
    side,
    side,
    filter,
    fc.boolean(),
    async (height, width, interpolation, isCroppedFirst) => {
      const image: NonNullable<DataLoaderOptions['transforms']>[string] = [
        ...(isCroppedFirst ? [{ op: 'randomCrop', size: 130 } as const] : []),
        { op: 'resize', size: [height, width], interpolation },
        { op: 'randomCrop', size: Math.ceil(Math.min(height, width) / 3) },
      ]
      const batchesWith = async (cache: 'none' | 'decoded') =>
        (await collect(loaderOf(photos, { transforms: { image }, cache, workers: 0 }))).map(digest)
      expect(await batchesWith('none')).toEqual(await batchesWith('decoded'))
    },
  )
  await fc.assert(same, { numRuns: 25, seed: 1 })
})

it.each(['none', 'encoded'] as const)(
  'gives the batches of whole images in every epoch, with cache %s',
  async (cache) => {
    const photos = await openDataset(photoFolder(12, 160))
    const transforms: DataLoaderOptions['transforms'] = { image: [{ op: 'randomResizedCrop', size: 24 }] }
    const [cropped, whole] = [cache, 'decoded' as const].map((cache) => loaderOf(photos, { transforms, cache }))
    for (let epoch = 0; epoch < 3; epoch++) {
      expect((await collect(cropped)).map(digest)).toEqual((await collect(whole)).map(digest))
    }
  },
)

it.each([
  ['when the batch is written', CENTRE],
  ['inside an op', { image: [...CENTRE.image, { op: 'grayscale' as const }] }],
])('reports damage below the crop that came after a sound epoch, as a decoding error %s', async (_, transforms) => {
  const folder = photoFolder(4, 160)
  const loader = loaderOf(await openDataset(folder), { transforms })
  await collect(loader)
  const file = path.join(folder, 'dog/002.jpg')
  writeFileSync(file, withoutLastRows(readFileSync(file)))
  await expect(collect(loader)).rejects.toMatchObject({
    code: 'DATA_TRUNCATED',
    details: { stage: 'decode', key: 'dog/002.jpg', field: 'image' },
  })
})

it('blames an op that fails before its image is decoded', async () => {
  const loader = loaderOf(await openDataset(photoFolder(2)), {
    transforms: { image: [{ op: 'randomCrop', size: 99 }] },
  })
  await expect(collect(loader)).rejects.toMatchObject({ code: 'TRANSFORM_FAILED', details: { stage: 'transform' } })
})
