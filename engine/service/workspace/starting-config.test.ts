import { expect, it } from 'vitest'
import { settingsFor } from '../../config/split-settings.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import type { Source } from '../../formats/source.js'
import { planLoader } from '../../loader/plan/loader-plan.js'
import { bareConfig, suggestedConfig } from './starting-config.js'

const photo: Field = { name: 'image', kind: 'image', dtype: 'uint8', shape: [3, null, null] }
const mask: Field = { ...photo, name: 'mask', shape: [1, null, null], mask: true }
const scan: Field = { ...photo, dtype: 'uint16', shape: [1, null, null] }

function suggest(fields: Field[], names = ['train', 'val'], sizes: number[][] = []) {
  const description = { length: 1, fields, imageSizes: new Map([['image', sizes]]) } as DatasetDescription
  const source = { splits: Object.fromEntries(names.map((name) => [name, description])) } as Source
  const config = suggestedConfig(bareConfig('/data'), source, 'train')
  const plan = (split: string) =>
    planLoader(description, settingsFor(config, split, source), {}, { kept: new Uint32Array() })
  return { config, plan }
}

it.each<[string, Field[], string[]]>([
  ['a photo with its mask', [photo, mask], ['image']],
  ['two photos with a mask', [photo, { ...photo, name: 'after' }, mask], ['image', 'after']],
  ['16-bit grey', [scan], ['image']],
  ['masks alone', [mask], []],
])('gives %s a pipeline that the loader takes, with no overrides', (_name, fields, transformed) => {
  const { config, plan } = suggest(fields)
  expect(Object.keys(config.transforms)).toEqual(transformed)
  expect(config.splits).toEqual({})
  for (const split of ['train', 'val']) expect(() => plan(split)).not.toThrow()
})

it('scales 16-bit grey by its own range', () => {
  expect(suggest([scan]).config.transforms.image.at(-1)).toMatchObject({ op: 'normalize', scale: 65_535 })
})

it('keeps random crops from a split whose name does not say that it is for evaluation', () => {
  const { splits } = suggest([photo], ['train', 'train_extra', 'test', 'gallery']).config
  expect(Object.keys(splits)).toEqual(['gallery'])
  expect(splits.gallery.transforms?.image.map(({ op }) => op)).toEqual(['resize', 'centerCrop', 'normalize'])
})

it.each([
  ['of one small size', '96x128 96x128 20x20', [96, 128]],
  ['thumbnails', '30x31 48x50 90x90', [48, 50]],
  ['photos of varied sizes', '100x120 90x80 200x150', 224],
  ['large', '256x256 256x256', 224],
])('sizes pictures that are %s', (_name, seen, size) => {
  const sizes = seen.split(' ').map((text) => text.split('x').map(Number))
  const { config, plan } = suggest([photo, mask], undefined, sizes)
  expect(config.transforms.image[0]).toMatchObject({ size })
  expect(() => plan('val')).not.toThrow()
})

it('crops no object away, and flips only keypoints whose sides are known', () => {
  const places = (objects: Field['objects']): Field => ({
    name: objects!.holds,
    kind: 'tensor',
    dtype: 'float32',
    shape: [null, 4],
    objects,
  })
  const boxes = places({ of: 'image', holds: 'boxes', format: 'xyxy' })
  const { config, plan } = suggest([photo, boxes])
  expect(config.transforms.image.map(({ op }) => op)).toEqual([
    'letterbox',
    'randomHorizontalFlip',
    'sanitizeBoundingBoxes',
    'normalize',
  ])
  expect(config.collate.kind).toBe('stack')
  expect(() => plan('val')).not.toThrow()
  expect(suggest([photo, boxes, places({ of: 'image', holds: 'keypoints' })]).config.transforms.image).toHaveLength(3)
})
