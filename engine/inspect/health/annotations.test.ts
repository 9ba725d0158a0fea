import path from 'node:path'
import { expect, it } from 'vitest'
import type { DatasetConfig } from '../../dataset/options.js'
import { classMask, coco, photo, turned, voc } from '../../formats/annotations/testing/fixtures.js'
import { open } from '../../formats/testing/datasets.js'
import { realData, scratchFolder } from '../../testing/environment.js'
import { scanHealth } from './scan.js'

async function findingsIn(location: string, options?: Partial<DatasetConfig>) {
  const { findings } = await scanHealth(await open(location, options))
  return findings
    .flatMap(({ kind, key, message }) => (kind === 'exif-rotation' ? [] : `${kind} ${key || message}`))
    .sort()
}

it('finds each fault of COCO objects, and none in sound ones', async () => {
  const objects = {
    sound: [{ bbox: [0, 0, 40.6, 20] }, { bbox: [0, 0, 1, 1] }],
    empty: [{ bbox: [5, 5, 0, 3] }],
    inverted: [{ bbox: [9, 9, -3, 3] }],
    outside: [{ bbox: [30, 5, 20, 5] }],
    repeated: [{}, {}],
    scale: [{ bbox: [0.1, 0.2, 0.5, 0.5] }],
    unknown: [{ category_id: 9 }],
    rle: [{ segmentation: { size: [2, 2], counts: [4] } }],
    resized: [],
    lost: [],
  }
  const names = Object.keys(objects).map((name) => `${name}.png`)
  const annotations = Object.values(objects).flatMap((own, at) => own.map((each) => ({ ...each, image_id: at + 1 })))
  const folder = scratchFolder({
    ...Object.fromEntries(names.slice(0, -1).map((name) => [name, photo(name === 'resized.png' ? 44 : 40)])),
    'all.json': coco(names, [...annotations, { image_id: 77 }]),
  })
  expect(await findingsIn(folder, { holdout: { splits: { val: 0.5 }, seed: 0 } })).toEqual([
    'annotation-without-image all.json has annotations with the image_id 77, and lists no such image.',
    'annotation-without-image lost.png',
    ...['empty', 'inverted', 'outside', 'repeated', 'scale'].map((name) => `box-${name} ${name}.png`),
    'declared-size resized.png',
    'mask-size rle.png',
    'unknown-class unknown.png',
    'unreadable lost.png',
  ])
})

it('finds YOLO labels in pixels, of no class and of no image', async () => {
  const folder = scratchFolder({
    'data.yaml': 'names: [cat]',
    ...{ 'images/a.png': photo(), 'labels/a.txt': '0 20 10 8 6' },
    ...{ 'images/b.png': photo(), 'labels/b.txt': '1 .5 .5 .2 .2', 'labels/c.txt': '' },
  })
  expect(await findingsIn(folder)).toEqual([
    'annotation-without-image labels/c.txt has no image.',
    'box-scale images/a.png',
    'unknown-class images/b.png',
  ])
})

it('finds masks of the wrong size or class', async () => {
  const masks = { a: classMask(255), b: classMask(1, 20), c: classMask(7) }
  const files = Object.entries(masks).flatMap(([name, mask]) => [
    [`images/${name}.png`, photo()],
    [`masks/${name}.png`, mask],
  ])
  const found = await findingsIn(scratchFolder(Object.fromEntries(files)), { classes: ['sky', 'road'] })
  expect(found).toEqual(['mask-size images/b.png', 'unknown-class images/c.png'])
})

it('reports annotations that disagree with EXIF, or may', async () => {
  const note = (width: number, height: number) => voc(['cat 1 2 3 4'], width, height)
  const folder = scratchFolder({
    ...{ 'a.jpg': turned(6), 'a.xml': note(40, 20), 'b.jpg': turned(6), 'b.xml': note(20, 40) },
    ...{ 'c.jpg': turned(3), 'c.xml': note(40, 20) },
  })
  expect(await findingsIn(folder)).toEqual(['annotation-rotation b.jpg', 'annotation-rotation-unsure c.jpg'])
})

it.skipIf(!realData)('finds nothing false in real data', async () => {
  expect(await findingsIn(path.join(realData, 'coco-sample'))).toEqual([])
  // One of BCCD's boxes is a single point.
  expect(await findingsIn(path.join(realData, 'voc-bccd'))).toEqual(['box-empty JPEGImages/BloodImage_00338.jpg'])
})
