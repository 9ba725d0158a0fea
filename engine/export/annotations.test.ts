import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { readConfigFile } from '../config/file.js'
import { parseConfig } from '../config/parse.js'
import { openReader } from '../dataset/description.js'
import { classMask, coco, colourMask, objectsOf, photo, turned, voc } from '../formats/annotations/testing/fixtures.js'
import { failureOf, open, sha256 } from '../formats/testing/datasets.js'
import type { Tensor } from '../tensor/tensor.js'
import { python, realData, run, scratchFolder, warmPython } from '../testing/environment.js'
import { buildExport } from './build.js'
import { dumpBatches } from './dump.js'
import { saveExport } from './save.js'

function oracle(...args: string[]): unknown[] {
  const { status, stdout, stderr } = run(warmPython, [
    path.join(import.meta.dirname, '../formats/annotations/testing/oracle.py'),
    ...args,
  ])
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

describe.skipIf(!python || !realData)('annotations', () => {
  const folder = scratchFolder({
    'yolo/data.yaml': 'train: images\nnames: [cat, dog]',
    'yolo/images/a.png': photo(),
    'yolo/images/b.jpg': turned(6),
    'yolo/images/c.png': photo(),
    'yolo/labels/a.txt': '\ufeff1 0.51 0.5 0.33 0.25\r\n0 0.1 0.1 0.9 0.2 0.47 0.8',
    'yolo/labels/b.txt': '0 0.5 0.5 0.2 0.2',
    'pose/data.yaml': 'names: [cat]\nkpt_shape: [2, 2]',
    'pose/images/a.png': photo(),
    'pose/labels/a.txt': '0 0.5 0.5 0.2 0.2 0.45 0.55 0 0',
    'voc/a.jpg': turned(8),
    'voc/a.xml': Buffer.from(`\ufeff${voc(['caf\u00e9 1 2 3.5 4 1'], 20, 40)}`, 'utf16le'),
    'masks/images/a.png': photo(),
    'masks/masks/a.png': classMask(3),
    'colours/images/a.png': photo(),
    'colours/masks/a.png': colourMask(128, 64, 200),
    'rows/a.png': photo(),
    'rows/t.csv': 'id,bboxes,names\na,"[[0.5,0.5,0.2,0.4]]","[""dog""]"\na,,\n',
    'rows/sides.csv':
      'id,width,height,class,xmin,ymin,xmax,ymax\na,80,60,dog,1,2,3,4\nb,40,20,,,,,\na,80,60,cat,5,6,7,8\n',
    'rows/b.png': photo(),
    'shrunk/a.png': photo(30, 10),
    'shrunk/a.json': Buffer.from(coco(['a.png'], [{ segmentation: [[1, 2, 30, 4, 9, 18]] }], ['caf\u00e9']), 'latin1'),
    'turned/a.jpg': turned(6),
    'turned/a.json': coco(['a.jpg'], [{}]),
  })
  const at = (name: string) => path.resolve(folder, name)
  const real = path.join(realData, 'coco-sample/annotations/instances_val2017.json')
  let digests: unknown[]
  beforeAll(() => void (digests = oracle('write', folder, real)))

  it('draws the masks that pycocotools does', async () => {
    for (const [number, location] of [at('coco'), real].entries()) {
      const [description] = Object.values((await open(location)).splits)
      const reader = await openReader(description)
      const own = []
      for (let index = 0; index < description.length; index++)
        own.push(sha256(((await reader.read(index, ['masks'])).masks as Tensor).bytes))
      expect(own).toEqual(digests[number])
    }
  })

  it('names the objects of a Hugging Face table', async () => {
    const source = await open(at('objects.parquet'), { boxes: { format: 'xywh' } })
    expect(await objectsOf(source)).toEqual({
      train: 'objects.parquet#0=mask,mask objects.parquet#1= objects.parquet#2=mask',
    })
  })

  it('gives the same batches in the plain PyTorch export, which also refuses a turned or resized image and an unknown colour', async () => {
    const media = { image: '{id}.png' }
    const datasets = [
      { path: 'coco', fields: ['image', 'boxes', 'labels', 'iscrowd', 'masks'], classes: ['cat'] },
      { path: path.join(realData, 'coco-sample'), fields: ['image', 'boxes', 'labels', 'keypoints', 'captions'] },
      {
        path: path.join(realData, 'voc-bccd'),
        fields: ['image', 'boxes', 'labels', 'difficult'],
        holdout: { splits: { dev: 0.8 } },
      },
      { path: 'voc' },
      { path: 'yolo/data.yaml', fields: ['image', 'boxes', 'labels', 'masks'] },
      { path: 'pose', fields: ['image', 'boxes', 'keypoints'] },
      { path: 'masks' },
      { path: 'colours', maskColors: { '128, 64, 200': 3, '0,0,0': 255, '9,9,9': 0 } },
      { path: 'colours', maskColors: false },
      { path: 'objects.parquet', boxes: { format: 'xywh' }, fields: ['image', 'boxes', 'labels', 'id'] },
      { path: 'rows/t.csv', media, boxes: { format: 'cxcywh' }, fields: ['image', 'boxes', 'labels'] },
      { path: 'rows/sides.csv', media, fields: ['image', 'boxes', 'labels'], declaredSize: 'scale' },
      { path: 'shrunk', fields: ['image', 'boxes', 'masks'], declaredSize: 'scale' },
      { path: 'shrunk', declaredSize: 'ignore' },
      { path: 'turned' },
      { path: 'shrunk' },
      { path: 'colours', maskColors: { '0,0,0': 0 } },
    ]
    const refusals = ['Set "decode.exif" to "ignore"', 'Set "dataset.declaredSize" to "scale"', 'colour "128,64,200"']
    const exports: string[] = []
    for (const dataset of datasets) {
      const decode = { exif: dataset.path === 'turned' ? 'apply' : 'auto' }
      const config = parseConfig({
        version: 1,
        dataset: { ...dataset, path: at(dataset.path) },
        decode,
        batchSize: 1,
        workers: 0,
      })
      const out = scratchFolder()
      await saveExport(
        await buildExport(config, await open('', config.dataset), { target: 'pytorch', folder: out }),
        out,
      )
      const refusal = refusals[exports.length - datasets.length + refusals.length]
      const dumping = dumpBatches(await readConfigFile(path.join(out, 'loader.json')), path.join(out, 'dump'), {
        epoch: 0,
        onWarning: () => undefined,
      })
      if (refusal) expect(await failureOf(dumping)).toMatch(refusal)
      else expect(await dumping).toBeGreaterThan(0)
      exports.push(out)
    }
    expect(oracle('compare', ...exports)).toEqual([
      ...datasets.slice(refusals.length).map(() => []),
      expect.stringContaining('EXIF orientation 6'),
      expect.stringContaining('dataset.declaredSize'),
      expect.stringMatching(/images\/a\.png.*128,64,200/),
    ])
  })
})
