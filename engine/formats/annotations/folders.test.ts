import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, open, selfNamed } from '../testing/datasets.js'
import { classMask, objectsOf, photo, turned, valuesOf, voc } from './testing/fixtures.js'

const image = photo()
const images = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, image]))

describe('VOC', () => {
  const files = {
    ...images('JPEGImages/a.png JPEGImages/b.png JPEGImages/c.png'),
    'Annotations/a.xml': voc(['dog 1 2 3.5 4', 'cat 5 6 7 8 1']).replace(
      '<bndbox>',
      '<part><name>paw</name></part><bndbox>',
    ),
    'Annotations/b.xml': voc([]),
    'Annotations/c.xml': voc(['R&amp;D 1 1 2 2']),
  }

  it('follows its lists, with one class map and the numbers as written', async () => {
    const lists = { train: 'b\r\na', val: '\ufeffc\n', trainval: 'a\nb\nc', dog_train: 'a  1\nb -1' }
    const listed = Object.entries(lists).map(([name, text]) => [`ImageSets/Main/${name}.txt`, text])
    const folder = scratchFolder({ ...files, ...Object.fromEntries(listed) })
    const source = await open(folder)
    expect([source.format, source.classes, source.warnings]).toEqual(['voc', ['R&D', 'cat', 'dog'], []])
    expect(await objectsOf(source)).toEqual({
      train: 'JPEGImages/a.png=dog,cat JPEGImages/b.png=',
      val: 'JPEGImages/c.png=R&D',
    })
    expect((await valuesOf(source, 'boxes'))['JPEGImages/a.png']).toEqual([1, 2, 3.5, 4, 5, 6, 7, 8])
    expect((await valuesOf(source, 'difficult'))['JPEGImages/a.png']).toEqual([0, 1])
    const chosen = await open(folder, {
      splitLists: { train: 'ImageSets/Main/dog_train.txt' },
      classes: { dog: 1, cat: 2 },
    })
    expect(await valuesOf(chosen, 'labels')).toEqual({ 'JPEGImages/a.png': [1, 2] })
  })

  it('takes the segmentation lists when the mask is asked for', async () => {
    const folder = scratchFolder({
      ...files,
      'SegmentationClass/c.png': classMask(),
      'SegmentationObject/c.png': classMask(),
      'ImageSets/Main/trainval.txt': 'a\nb\nc',
      'ImageSets/Segmentation/train.txt': 'c',
    })
    const { train } = (await open(folder)).splits
    expect([train.length, train.fields.at(-1)]).toMatchObject([
      3,
      { name: 'mask', onRequest: true, shape: [1, null, null] },
    ])
    expect(await objectsOf(await open(folder, { fields: ['image', 'mask'] }))).toEqual({
      train: 'JPEGImages/c.png=R&D',
    })
  })

  it('reads XML beside the images, in split folders', async () => {
    const source = await open(
      scratchFolder({ ...images('train/a.png train/b.png test/a.png'), 'train/a.xml': voc(['dog 1 2 3 4']) }),
    )
    expect(await objectsOf(source)).toEqual({ train: 'train/a.png=dog train/b.png=', test: 'test/a.png' })
  })

  it.each([
    [voc(['dog 1 2 3 4', 'cat 1 x 3 4']), /object 2 \("cat", line 4\).*<ymin>/],
    [voc([' 1 2 3 4']), /object 1 .*no <name>/],
    [voc(['dog 1 2 3 4']).slice(0, -20), /line 3 is not valid XML/],
    ['', /not valid XML/],
  ])('names what is malformed: %#', async (xml, cause) => {
    const failure = await failureOf(open(scratchFolder({ ...files, 'Annotations/b.xml': xml })))
    expect(failure).toMatch(/^DATA_CORRUPT .*JPEGImages\/b\.png in .*b\.xml: /)
    expect(failure).toMatch(cause)
  })

  it.each([
    [20, 40, true],
    [40, 20, undefined],
  ])('turns photos upright only if labelled so: %i×%i', async (width, height, upright) => {
    const source = await open(scratchFolder({ 'a.jpg': turned(6), 'a.xml': voc(['dog 1 2 3 4'], width, height) }))
    expect(source.splits.train.fields[0].upright).toBe(upright)
  })
})

describe('YOLO', () => {
  const box = '1 0.5 0.5 0.5 0.25'
  const names = 'names: [cat, dog]\n'

  it.each([
    [
      {
        'data.yaml': 'path: ../datasets/x\ntrain: images/train\nval: images/val\ntest:\nnames:\n  0: cat\n  1: dog',
        'labels/train/a.txt': box,
        'labels/val/a.txt': '',
      },
      'images/train/a.png images/train/b.png images/val/a.png',
      { train: 'images/train/a.png=dog images/train/b.png=', val: 'images/val/a.png=' },
    ],
    [
      {
        'data.yaml': `train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 2\n${names}`,
        'train/labels/a.txt': box,
        'valid/labels/a.txt': box,
      },
      'train/images/a.png valid/images/a.png',
      { train: 'train/images/a.png=dog', val: 'valid/images/a.png=dog' },
    ],
    [
      {
        'x.yml': `train: [t.txt]\nval: /content/x/v.txt\n${names}`,
        't.txt': './images/a.png',
        'v.txt': 'D:\\x\\images\\b.png\r\n',
        'labels/a.txt': box,
      },
      'images/a.png images/b.png',
      { train: 'images/a.png=dog', val: 'images/b.png=' },
    ],
    [{ 'classes.txt': 'cat\ndog\n', 'a.txt': box }, 'a.png b.png', { train: 'a.png=dog b.png=' }],
    [{ 'labels/a.txt': box }, 'images/a.png', { train: 'images/a.png=1' }],
  ])('opens layout %#', async (files, keys, expected) => {
    const source = await open(scratchFolder({ ...files, ...images(keys) }))
    expect([source.format, await objectsOf(source)]).toEqual(['yolo', expected])
  })

  it('gives pixels of the upright image, and bounds polygons', async () => {
    const labels = { 'labels/a.txt': `${box}\r\n\r\n0\t0 0 0.5 0 0.5 1e-1`, 'labels/b.txt': box }
    const folder = scratchFolder({
      'data.yaml': `train: images\n${names}`,
      ...labels,
      'images/a.png': image,
      'images/b.jpg': turned(6),
    })
    const source = await open(path.join(folder, 'data.yaml'))
    expect(await valuesOf(source, 'boxes')).toEqual({
      'images/a.png': [10, 7.5, 30, 12.5, 0, 0, 20, 2],
      'images/b.jpg': [5, 15, 15, 25],
    })
    expect(source.splits.train.fields.map(({ name }) => name)).toEqual(['image', 'boxes', 'labels', 'masks'])
  })

  it('reads keypoints where data.yaml declares them', async () => {
    const yaml = `${names}kpt_shape: [2, 3]\nflip_idx: [1, 0]`
    const source = await open(
      scratchFolder({ 'data.yaml': yaml, 'labels/a.txt': `${box} 0.5 0.5 2 0.1 0.1 0`, 'images/a.png': image }),
    )
    expect(await valuesOf(source, 'keypoints')).toEqual({ 'images/a.png': [20, 10, 2, 0, 0, 0] })
    expect(source.splits.train.fields.at(-1)!.objects).toMatchObject({ swaps: [[0, 1]] })
  })

  it.each(['1 0.5 0.5 0.5', `${box} 0.9`, 'dog 0.5 0.5 0.5 0.5', '1 0,5 0,5 0,5 0,5', '1 nan 0 0 0'])(
    'refuses %j by name',
    async (line) => {
      const folder = scratchFolder({ 'data.yaml': names, 'labels/a.txt': `${box}\n${line}`, 'images/a.png': image })
      expect(await failureOf(open(folder))).toMatch(/^DATA_CORRUPT .*images\/a\.png in .*a\.txt: line 2 /)
    },
  )
})

describe('segmentation folders', () => {
  it.each([
    ['images/a.jpg', 'masks/a.png'],
    ['train/images/a.jpg', 'train/masks/a_mask.png'],
    ['images/training/x/a.jpg', 'annotations/training/x/a.png'],
    ['img_dir/train/a.jpg', 'ann_dir/train/a.png'],
    ['train/a.jpg', 'train_masks/a_mask.gif'],
    ['train/a.png', 'train_labels/a_L.png'],
    ['JPEGImages/a.jpg', 'SegmentationClass/a.png'],
  ])('pairs %s with %s', async (key, mask) => {
    const source = await open(scratchFolder(selfNamed(key, mask)))
    expect(await valuesOf(source, 'mask')).toMatchObject({
      [key]: { bytes: expect.toSatisfy((bytes) => String(Buffer.from(bytes)) === mask) },
    })
  })

  it('keeps splits apart, and never makes up a mask', async () => {
    const masks = { 'masks/train/a.png': classMask(), 'masks/val/b.png': classMask() }
    const source = await open(
      scratchFolder({
        ...images('images/train/a.png images/train/b.png images/val/b.png images/test/a.png'),
        ...masks,
      }),
    )
    expect([source.format, ...Object.values(source.splits).map(({ fields }) => fields.length)]).toEqual([
      'segmentation-folder',
      2,
      2,
      1,
    ])
    expect(await failureOf(valuesOf(source, 'mask'))).toMatch('images/train/b.png has no mask')
  })
})
