import { expect, it } from 'vitest'
import type { Overlay } from '../../inspect/objects/overlay-types.js'
import type { Preview } from '../../inspect/preview/preview-types.js'
import type { Filter } from '../../inspect/query/query-types.js'
import { scratchFolder } from '../../testing/environment.js'
import { encodeJpeg } from '../../media/encode.js'
import { FIRST_BATCH, startClient, TRANSPORTS } from '../testing/client.js'

const [WIDTH, HEIGHT] = [64, 32]
const photo = encodeJpeg({ width: WIDTH, height: HEIGHT, channels: 3, pixels: new Uint8Array(3 * WIDTH * HEIGHT) }, 80)

function object(image_id: number, category_id: number, [x, y, width, height]: number[], iscrowd = 0) {
  const segmentation = [[x, y, x + width, y, x + width, y + height, x, y + height]]
  return { image_id, category_id, bbox: [x, y, width, height], iscrowd, segmentation, keypoints: [x, y, 2, 0, 0, 0] }
}

/** Image 0 has a small cat at its left edge and a large dog, 1 has nothing, and 2 has a large cat and a stray dog. */
async function openPets(start?: (typeof TRANSPORTS)[string]) {
  const objects = [
    object(0, 1, [2, 4, 4, 4]),
    object(0, 7, [22, 8, 16, 16], 1),
    object(2, 1, [20, 2, 20, 20]),
    object(2, 7, [60, 0, 9, 9]),
  ]
  const keypoints = ['left_ear', 'right_ear']
  const coco = {
    images: [0, 1, 2].map((id) => ({ id, file_name: `${id}.jpg`, width: WIDTH, height: HEIGHT })),
    annotations: objects.map((each, id) => ({ id, ...each })),
    categories: [
      { id: 1, name: 'cat', keypoints },
      { id: 7, name: 'dog', keypoints },
    ],
  }
  const files = Object.fromEntries(coco.images.map(({ file_name }) => [`train/${file_name}`, photo]))
  const client = await startClient({ start })
  await client.open(scratchFolder({ ...files, 'annotations/instances_train.json': JSON.stringify(coco) }))
  return client
}

function overlayOf(preview: Preview): Overlay | undefined {
  return preview.kind === 'image' ? preview.overlay : undefined
}

it('draws, filters and charts the objects as they are stored', async () => {
  const { call } = await openPets(TRANSPORTS['over standard streams'])
  const overlayAt = async (position: number) => {
    const [{ values }] = await call('browse.previews', {
      split: 'train',
      positions: [position],
      fields: ['image'],
      side: 64,
    })
    return overlayOf(values[0])?.objects
  }
  expect(await overlayAt(0)).toMatchObject([
    { name: 'cat', box: [2, 4, 6, 8], mask: 'M2 4H6V8H2V4Z', keypoints: [[2, 4], null], notes: [] },
    { name: 'dog', label: 7, notes: ['iscrowd'] },
  ])
  expect(await overlayAt(1)).toEqual([])
  expect((await overlayAt(2))?.map(({ flaw }) => flaw)).toEqual([undefined, 'outside the image'])

  const passing = async (...filters: Filter[]) => {
    const { id, length } = await call('browse.query', { split: 'train', query: { filters } })
    const found = []
    for (let position = 0; position < length; position++)
      found.push(
        ...(await call('browse.previews', {
          split: 'train',
          selection: id,
          positions: [position],
          fields: [],
          side: 1,
        })),
      )
    return found.map(({ index }) => index)
  }
  const cats: Filter = { kind: 'class', field: 'labels', labels: [1] }
  const large: Filter = { kind: 'range', field: 'boxes', measure: 'size', min: 16 }
  expect(await passing(cats)).toEqual([0, 2])
  expect(await passing(large)).toEqual([0, 2])
  expect(await passing(cats, large)).toEqual([2])
  expect(await passing({ kind: 'range', field: 'boxes', measure: 'length', max: 0 })).toEqual([1])

  const { balance, fields } = await call('browse.statistics', 'train')
  expect(balance[0].classes.map(({ name, counts }) => [name, ...counts])).toEqual([
    ['cat', 2],
    ['dog', 2],
  ])
  const { distributions, positions } = fields.find(({ field }) => field === 'boxes')!
  expect(distributions).toMatchObject([
    { measure: 'length', count: 3, min: 0, max: 2 },
    { measure: 'size', count: 4, min: 4, max: 20 },
  ])
  const cells = positions!.counts.flatMap((count, cell) => (count ? [[cell % 11, Math.floor(cell / 11)]] : []))
  expect(cells.join(' ')).toBe('0,2 5,4 5,5')
  expect(positions).toMatchObject({ seen: 3, outside: 1 })
})

it("draws a batch's own objects in any box format, and counts those that are cropped away", async () => {
  const client = await openPets()
  const cropped = () => client.call('batches.cropped', { position: FIRST_BATCH, field: 'boxes' })
  const lost = async () => Object.fromEntries((await cropped()).classes.map(({ name, lost }) => [name, lost]))
  expect((await client.firstBatch()).size).toBe(3)
  expect(await lost()).toEqual({ cat: 0, dog: 0 })

  const through = async (...more: object[]) => {
    const image = [{ op: 'centerCrop', size: 32 }, { op: 'randomHorizontalFlip', p: 1 }, ...more]
    const fields = ['image', 'boxes', 'labels', 'masks', 'keypoints']
    await client.edit((config) => ({
      ...config,
      dataset: { ...config.dataset, fields },
      sampler: { kind: 'sequential' },
      transforms: { image },
    }))
    return (await client.firstBatch()).samples.map(({ cells }) => overlayOf(cells[0].preview)?.objects)
  }
  const dog = { name: 'dog', box: [10, 8, 26, 24], mask: 'M10 8H26V24H10V8Z', keypoints: [null, [25, 8]] }
  expect((await through()).slice(0, 2)).toMatchObject([[{ name: 'cat', flaw: 'empty' }, dog], []])
  expect(await cropped()).toMatchObject({ first: 0, last: 0, empty: 2 })
  for (const format of ['XYWH', 'CXCYWH']) {
    const drawn = await through({ op: 'sanitizeBoundingBoxes' }, { op: 'convertBoundingBoxFormat', format })
    expect(drawn).toMatchObject([[dog], [], [{ name: 'cat', box: [8, 2, 28, 22] }]])
  }
  expect(await lost()).toEqual({ cat: 1, dog: 1 })
  expect((await cropped()).empty).toBe(0)
})
