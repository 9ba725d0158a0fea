import { expect, it } from 'vitest'
import { coco, photo, voc } from '../../formats/annotations/testing/fixtures.js'
import { failureOf } from '../../formats/testing/datasets.js'
import { scratchFolder } from '../../testing/environment.js'
import { openLoader } from '../data-loader.js'
import { numbers } from '../testing/loaders.js'

async function firstBatch(path: string, dataset: object = {}, settings: object = {}) {
  const loader = await openLoader({ version: 1, dataset: { path, ...dataset }, workers: 0, ...settings })
  try {
    for await (const batch of loader)
      return Object.fromEntries(Object.entries(batch).map(([name, value]) => [name, numbers(value)]))
    throw new Error('No batch')
  } finally {
    await loader.close()
  }
}

it('refuses objects that were drawn on another size, until it is told which size is right', async () => {
  const folder = scratchFolder({ 'a.png': photo(20, 5), 'a.xml': voc(['cat 2 4 6 8']) })
  expect(await failureOf(firstBatch(folder))).toMatch(/a\.png.*40×20, and its file is 20×5.*dataset.declaredSize/s)
  expect((await firstBatch(folder, { declaredSize: 'scale' })).boxes).toEqual([1, 1, 3, 2])
  expect((await firstBatch(folder, { declaredSize: 'ignore' })).boxes).toEqual([2, 4, 6, 8])
  expect((await firstBatch(folder, { fields: ['image', 'labels'] })).labels).toEqual([0])
})

it('refuses boxes that are all on the wrong scale, and a batch goes on without them when it skips', async () => {
  const folder = scratchFolder({
    ...{ 'images/a.png': photo(), 'labels/a.txt': '0 20 10 8 6\n0 9 9 5 5' },
    ...{ 'images/b.png': photo(), 'labels/b.txt': '1 .5 .5 .5 .5' },
  })
  expect(await failureOf(firstBatch(folder))).toMatch(/a\.png.*Every box is far larger than its 40×20 image/)
  expect(await firstBatch(folder, {}, { onError: 'skip' })).toMatchObject({
    boxes: [10, 5, 30, 15],
    labels: [1],
    boxes__lengths: [1],
    __index__: [1],
  })
})

it("finds the images beside COCO's folder of annotations", async () => {
  const folder = scratchFolder({ 'train/a.png': photo(), 'annotations/instances_train.json': coco(['a.png'], [{}]) })
  expect(await firstBatch(`${folder}/annotations`)).toMatchObject({ boxes: [1, 2, 4, 6] })
})
