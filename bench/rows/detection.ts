import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { enginePeer, photoConfig } from '../engine-peer.js'
import { pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const ANNOTATIONS = 'annotations/instances_train2017.json'
const BATCH_SIZE = 16

interface Instances {
  images: { id: number; file_name: string }[]
  annotations: { image_id: number }[]
}

/** Writes a dataset of `count` images, going round and round those of a COCO folder. */
function cycleCoco(from: string, to: string, count: number): void {
  const given = JSON.parse(readFileSync(path.join(from, ANNOTATIONS), 'utf8')) as Instances
  for (const folder of ['train2017', 'annotations']) mkdirSync(path.join(to, folder), { recursive: true })
  const originals = Array.from({ length: count }, (_, id) => given.images[id % given.images.length])
  const images = originals.map((image, id) => {
    copyFileSync(path.join(from, 'train2017', image.file_name), path.join(to, 'train2017', `${id}.jpg`))
    return { ...image, id, file_name: `${id}.jpg` }
  })
  const annotations = originals
    .flatMap((image, at) =>
      given.annotations.filter((one) => one.image_id === image.id).map((one) => ({ ...one, image_id: at })),
    )
    .map((one, id) => ({ ...one, id }))
  writeFileSync(path.join(to, ANNOTATIONS), JSON.stringify({ ...given, images, annotations }))
}

const detection: BenchRow = async (context) => {
  const folder = path.join(context.scratch, 'detection')
  cycleCoco(context.coco(), folder, context.quick ? BATCH_SIZE : 1024)
  const pytorch = await pytorchPeer(context, { kind: 'coco', path: folder, batchSize: BATCH_SIZE })
  try {
    await context.compare({
      title: 'Detection: resize to 512×512, flip, scale to floats; boxes and labels',
      unit: 'images/s',
      better: 'higher',
      ours: enginePeer({
        ...photoConfig(folder),
        dataset: { path: folder, fields: ['image', 'boxes', 'labels'] },
        transforms: {
          image: [
            { op: 'resize', size: [512, 512] },
            { op: 'randomHorizontalFlip' },
            { op: 'normalize', mean: 0, std: 1 },
          ],
        },
        batchSize: BATCH_SIZE,
      }),
      peers: [{ ...pytorch, target: 2 }],
    })
  } finally {
    await pytorch.close()
  }
}

export default detection
