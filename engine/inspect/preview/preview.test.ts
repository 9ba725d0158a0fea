import { readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { decodeSchema } from '../../dataset/options.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { mediaField } from '../../formats/fields.js'
import { encodePng } from '../../media/testing/png.js'
import { Tensor } from '../../tensor/tensor.js'
import { realData, scratchFolder } from '../../testing/environment.js'
import type { ImagePreview, TensorPreview } from './preview-types.js'
import { previewValue } from './preview.js'
import { allPreviews, inspectPath } from '../testing/inspectors.js'
import { thumbnailOf } from './thumbnail.js'

function preview(value: RawValue, field: Partial<Field>, side = 64) {
  const options = { decode: decodeSchema.parse({}), side }
  return previewValue(value, { name: 'x', kind: 'any', dtype: null, shape: [], ...field }, options)
}

const greyPng = (width: number, height: number, level: number) =>
  encodePng({ width, height, channels: 3, pixels: new Uint8Array(width * height * 3).fill(level) })

describe('previewValue', () => {
  test('writes numbers exactly and shortly', () => {
    expect(preview(2n ** 63n - 1n, { dtype: 'int64' })).toEqual({ kind: 'number', text: '9223372036854775807' })
    expect(preview(Math.fround(0.1), { dtype: 'float32' })).toMatchObject({ text: '0.1' })
    expect(preview(Math.fround(0.1), { dtype: 'float64' })).toMatchObject({ text: '0.10000000149011612' })
    expect(preview(NaN, { dtype: 'float32' })).toMatchObject({ text: 'NaN' })
    expect(preview({ id: [2n ** 60n, null, 'a'] }, {})).toMatchObject({
      text: '{"id": [1152921504606846976, null, "a"]}',
    })
  })

  test('tells a missing value from the word null', () => {
    expect(preview(null, { kind: 'text' })).toEqual({ kind: 'missing' })
    expect(preview('null', { kind: 'text' })).toEqual({ kind: 'text', text: 'null' })
  })

  test('names a label, or else gives its number', () => {
    const field = { kind: 'label' as const, classes: ['cat', 'dog'] }
    expect(preview(1n, field)).toEqual({ kind: 'label', text: 'dog', label: 1 })
    expect(preview(-1n, field)).toEqual({ kind: 'label', text: '-1', label: -1 })
  })

  test('clips long text between characters', () => {
    expect(preview(`a${'😀'.repeat(500)}`, {})).toEqual({ kind: 'text', text: `a${'😀'.repeat(149)}`, clipped: true })
  })

  test('interleaves the planes of an image tensor', () => {
    const { raster, shape } = preview(Tensor.from('uint8', [1, 2, 3, 4, 5, 6], [3, 1, 2]), {
      kind: 'image',
    }) as ImagePreview
    expect(shape).toEqual([3, 1, 2])
    expect([...raster.pixels]).toEqual([1, 3, 5, 2, 4, 6])
  })

  test("gives a mask the window's class colours, and its shape stays that of its indices", () => {
    const mask = new Encoded('image', encodePng({ width: 3, height: 1, channels: 1, pixels: Uint8Array.of(0, 1, 15) }))
    const { raster, shape } = thumbnailOf(
      mask,
      mediaField('mask', 'image'),
      decodeSchema.parse({ indices: ['mask'] }),
      64,
    )
    expect(shape).toEqual([1, 1, 3])
    const tokens = readFileSync(new URL('../../../src/renderer/ui/tokens.css', import.meta.url), 'utf8')
    const [, second] = /--chart-2: .*#(\w+)\)/.exec(tokens)!
    expect([...raster.pixels]).toEqual([0, 0, 0, ...Buffer.from(second, 'hex'), 131, 181, 255])
  })

  test('thins a large tensor, but finds its range in all of it', () => {
    const values = new Float32Array(200 * 300).fill(1)
    values.set([0.5, -7, NaN])
    const { heat, range, corner } = preview(Tensor.from('float16', values, [200, 300]), {}) as TensorPreview
    expect([heat.width, heat.height, heat.values.length]).toEqual([64, 64, 4096])
    expect(range).toEqual([-7, 1])
    expect(corner[0].slice(0, 4)).toEqual(['0.5', '-7', 'NaN', '1'])
  })

  test('outlines audio by its extremes', () => {
    const audio = Tensor.from('float32', [0.5, -0.25, 0, 0, 0, 0, 0, 1], [2, 4])
    expect(preview(audio, { kind: 'audio' }, 2)).toMatchObject({ envelope: Float32Array.of(-0.25, 0.5, 0, 1) })
  })
})

describe('Inspector.previews', () => {
  test('shrinks images, and gives a broken one its error without losing its label', async () => {
    const folder = scratchFolder({ 'a/1.png': greyPng(200, 100, 90), 'b/2.png': greyPng(200, 100, 9).subarray(0, 60) })
    const inspector = await inspectPath(folder)
    const [good, bad] = await allPreviews(inspector, [0, 1], ['image', 'label'])
    expect(good.values[0]).toMatchObject({ shape: [3, 100, 200], raster: { width: 64, height: 32 } })
    expect(new Set((good.values[0] as ImagePreview).raster.pixels)).toEqual(new Set([90]))
    expect(bad).toMatchObject({ key: 'b/2.png', values: [{ error: { code: 'DATA_TRUNCATED' } }, { text: 'b' }] })
    expect(await inspector.file('train', 1)).toBe(path.join(folder, 'b/2.png'))

    await expect(inspector.previews('train', [2], ['image'], 64)).rejects.toMatchObject({ code: 'INDEX_OUT_OF_RANGE' })
    await expect(inspector.previews('train', [0], ['imag'], 64)).rejects.toThrow('Did you mean "image"?')
    await expect(inspector.previews('toString', [0], [], 64)).rejects.toMatchObject({ code: 'USAGE' })
  })

  test('leaves the rest of a long request undone', async () => {
    const inspector = await inspectPath(scratchFolder({ '1.png': greyPng(1000, 1000, 1) }))
    const samples = await inspector.previews('train', new Array(10_000).fill(0), ['image'], 8)
    expect(samples.length).toBeGreaterThan(0)
    expect(samples.length).toBeLessThan(10_000)
  })

  describe.skipIf(!realData)('on public data', () => {
    test.each([
      ['ignore', 3],
      ['apply', 0],
    ] as const)('with exif "%s", the thumbnail, the size and the filter agree', async (exif, landscapeCount) => {
      const inspector = await inspectPath(path.join(realData, 'exif-orientation'), { exif })
      const images = (await allPreviews(inspector, [0, 1, 2, 3, 4], ['image'])).map(
        ({ values }) => values[0] as ImagePreview,
      )
      const landscape = images.flatMap(({ shape: [, height, width] }, index) => (width > height ? [index] : []))
      expect(landscape).toHaveLength(landscapeCount)
      expect(images.flatMap(({ raster }, index) => (raster.width > raster.height ? [index] : []))).toEqual(landscape)
      const min = Math.max(...images[0].shape)
      const wide = await inspector.query('train', {
        filters: [{ kind: 'range', field: 'image', measure: 'width', min }],
      })
      expect([...wide]).toEqual(landscape)
    })

    test('gives a clip to play', async () => {
      const inspector = await inspectPath(path.join(realData, 'wav-speech'))
      const { channels, sampleRate, clipped } = await inspector.audioClip('train', 3, 'audio')
      expect([channels.length, channels[0].length, sampleRate, clipped]).toEqual([1, 16_000, 16_000, false])
      expect(Math.max(...channels[0])).toBeGreaterThan(1000)
    })
  })
})
