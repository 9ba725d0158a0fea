import { describe, expect, it } from 'vitest'
import { datasetSchema } from '../../dataset/options.js'
import { concat, openDataset, type BatchscopeError, type Tensor } from '../../index.js'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, open } from '../testing/datasets.js'
import { classMask, colourMask, photo, voc } from './testing/fixtures.js'

describe('masks in colour', () => {
  const folder = scratchFolder({
    'images/train/a.png': photo(),
    'images/val/b.png': photo(),
    'masks/train/a.png': colourMask(128, 64, 128),
    'masks/val/b.png': colourMask(0, 128, 192),
  })
  const maskColors = { '0,0,0': 0, '0,128,192': 1, '128,64,128': 2 }

  it('are a question, which offers one map for all splits', async () => {
    const { message, details } = (await open(folder).catch((error: unknown) => error)) as BatchscopeError
    expect(message).toContain('(0,0,0), (0,128,192), (128,64,128)')
    expect(details.readings!.map(({ dataset }) => dataset.maskColors)).toEqual([maskColors, false])
    expect(await failureOf(open(folder, { exclude: ['images/val/b.png'] }))).not.toContain('0,128,192')
  })

  it('give one channel of ids, or on request their three', async () => {
    const [ids, kept] = [await openDataset(folder, { maskColors }), await openDataset(folder, { maskColors: false })]
    const mask = (await ids.get(0)).mask as Tensor
    expect([mask.shape, mask.toArray().slice(0, 3)]).toEqual([
      [1, 20, 40],
      [0, 2, 2],
    ])
    expect(((await kept.get(0)).mask as Tensor).shape).toEqual([3, 20, 40])
    expect(() => concat([ids, kept])).toThrow('the same "maskColors"')
  })

  it('are not numbered where they are blended', async () => {
    const blended = scratchFolder({ 'images/a.png': photo(), 'masks/a.png': photo() })
    expect(await failureOf(open(blended))).toMatch(/over 256 colours[^]*1\. Keep/)
  })

  it.each([2, 200])('are asked about in VOC when they are loaded, where one image of %i has one', async (count) => {
    const [picture, files] = [photo(), { 'SegmentationClass/101.png': colourMask(128, 0, 0) }]
    for (let name = 100; name < 100 + count; name++)
      Object.assign(files, { [`JPEGImages/${name}.png`]: picture, [`Annotations/${name}.xml`]: voc(['dog 1 2 3 4']) })
    const partly = scratchFolder(files)
    expect((await open(partly)).format).toBe('voc')
    expect(await failureOf(open(partly, { fields: ['image', 'mask'] }))).toContain('(128,0,0)')
  })

  it('refuse a map that is malformed, or has no masks', async () => {
    for (const bad of [{}, { red: 1 }, { '0,0,256': 1 }, { '0,0,0': 256 }])
      expect(datasetSchema.safeParse({ path: '.', maskColors: bad }).success).toBe(false)
    const bare = scratchFolder({ 'cat/a.png': photo(), 'dog/b.png': classMask() })
    expect(await failureOf(open(bare, { maskColors }))).toMatch(/^CONFIG_INVALID .*maskColors/)
  })
})
