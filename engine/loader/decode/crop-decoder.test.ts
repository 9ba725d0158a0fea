import { readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { openDataset, type DataLoaderOptions } from '../../index.js'
import { createSoundChecksums, decodeCrop } from './crop-decoder.js'
import { collect, digest, loaderOf, photoFolder } from '../testing/loaders.js'

const CENTRE: DataLoaderOptions['transforms'] = { image: [{ op: 'centerCrop', size: 16 }] }
const withoutLastRows = (bytes: Buffer) => Buffer.concat([bytes.subarray(0, -300), bytes.subarray(-2)])

it.runIf(process.platform === 'linux')('leaves out the rows below a crop only for bytes that proved sound', () => {
  const bytes = readFileSync(path.join(photoFolder(1, 160), 'cat/000.jpg'))
  const sound = createSoundChecksums(2)
  const region = { left: 50, top: 10, width: 20, height: 20 }
  const rowsOf = (file: Buffer, index: number, table = sound) =>
    decodeCrop(file, { width: 160, height: 160 }, { jpeg: 'exact', exif: 'ignore', region }, table, index).height
  expect([rowsOf(bytes, 0), rowsOf(bytes, 0), rowsOf(bytes, 1)]).toEqual([150, 20, 150])
  const none = createSoundChecksums(0)
  expect([rowsOf(bytes, 0, none), rowsOf(bytes, 0, none)]).toEqual([150, 150])
  const cut = withoutLastRows(bytes)
  for (let time = 0; time < 2; time++) expect(() => rowsOf(cut, 0)).toThrow('truncated')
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
