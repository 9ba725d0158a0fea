import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { coco, photo } from '../formats/annotations/testing/fixtures.js'
import { python, realData, run, runCli, scratchFolder, warmPython } from '../testing/environment.js'
import { exportConfig } from './testing/exports.js'
import type { ExportTarget } from './types.js'

const STD = 0.25
const ops = [
  { op: 'randomResizedCrop', size: 224 },
  { op: 'randomHorizontalFlip' },
  { op: 'normalize', mean: [0.485, 0.456, 0.406], std: STD },
]
// Rank 1 of 3, as torchrun would say it: 40 samples, in batches of 16, 16 and 8.
const env = { ...process.env, RANK: '1', WORLD_SIZE: '3', OMP_NUM_THREADS: '1' }

function succeeds({ status, stdout, stderr }: ReturnType<typeof run>) {
  expect(status, stderr).toBe(0)
  return stdout
}

const flowers = (jpeg: string) => ({
  dataset: { path: path.join(realData, 'flowers') },
  decode: { jpeg },
  transforms: { image: ops },
  batchSize: 16,
})

/** As many batches as the flowers give, of images with up to two objects. */
function objects() {
  const names = Array.from({ length: 18 }, (_, at) => `${at}.png`)
  const annotations = names.map((_, at) => ({
    image_id: 1 + (at % 12),
    category_id: 1 + (at % 2),
    bbox: [at, 2, 20, 15],
    segmentation: [[at, 2, at + 20, 4, at + 9, 17]],
  }))
  const files = { ...Object.fromEntries(names.map((name) => [name, photo()])), 'all.json': coco(names, annotations) }
  return {
    dataset: { path: scratchFolder(files), fields: ['image', 'boxes', 'labels', 'iscrowd', 'masks'] },
    transforms: { image: [{ ...ops[0], size: 16 }, ops[1], { op: 'sanitizeBoundingBoxes' }] },
    batchSize: 2,
    workers: 0,
  }
}

/** Dumps a config outside the checkout. */
function prepare(settings: object) {
  const cwd = scratchFolder({
    'config.json': JSON.stringify({ version: 1, sampler: { kind: 'shuffle' }, ...settings }),
  })
  for (const epoch of ['0', '1']) {
    const flags = ['--epoch', epoch, '--rank', '1', '--world-size', '3']
    succeeds(runCli(['dump', 'config.json', '--out', `dumps/${epoch}`, ...flags], { cwd }))
  }
  return cwd
}

const exported = (cwd: string, target: ExportTarget) =>
  exportConfig(path.join(cwd, 'config.json'), target, path.join(cwd, target))

async function comparedInPython(folder: string, target: ExportTarget) {
  const script = path.join(import.meta.dirname, 'testing/against_dump.py')
  const report = JSON.parse(
    succeeds(run(warmPython, [script, '../dumps'], { cwd: await exported(folder, target), env })),
  )
  expect(report).toHaveLength(6)
  return report as { same: string[]; difference: number }[]
}

describe.skipIf(!realData)('exports against dump, over two epochs', () => {
  const dumps: Record<string, string> = {}
  beforeAll(() => void Object.assign(dumps, { flowers: prepare(flowers('fast')), objects: prepare(objects()) }))
  const ofObjects = ['boxes', 'iscrowd', 'labels', 'masks'].flatMap((name) => [name, `${name}__lengths`])
  const cases = [
    { data: 'flowers', names: ['__index__', 'image', 'label'] },
    { data: 'objects', names: ['__index__', 'image', ...ofObjects].sort() },
  ]

  test.each(cases)('node gives the same bytes of $data', async ({ data, names }) => {
    const script = `
      import { writeFileSync } from 'node:fs'
      import { makeLoader } from ${JSON.stringify(pathToFileURL(path.join(await exported(dumps[data], 'node'), 'loader.mjs')))}
      const loader = await makeLoader()
      for (const epoch of [0, 1]) {
        let number = 0
        for await (const batch of loader) {
          for (const [name, { bytes }] of Object.entries(batch)) writeFileSync(\`\${epoch}-\${number}-\${name}\`, bytes)
          number++
        }
      }`
    const cwd = scratchFolder({ 'train.mjs': script })
    succeeds(run(process.execPath, ['train.mjs'], { cwd, env }))
    const written = readdirSync(cwd).filter((name) => name !== 'train.mjs')
    expect(written).toHaveLength(2 * 3 * names.length)
    for (const name of written) {
      const [epoch, number] = name.split('-')
      // An npz file stores each array's bytes as they are, straight after its header's closing newline.
      const dumped = readFileSync(path.join(dumps[data], 'dumps', epoch, `${number.padStart(6, '0')}.npz`))
      const bytes = readFileSync(path.join(cwd, name))
      const start = dumped.indexOf('\n', dumped.indexOf("'shape'", dumped.indexOf(`${name.slice(4)}.npy`))) + 1
      expect(dumped.subarray(start, start + bytes.length).equals(bytes), name).toBe(true)
      expect(dumped.toString('latin1', start + bytes.length, start + bytes.length + 2)).toBe('PK')
    }
  })

  test.skipIf(!python).each(cases)('python gives the same bytes of $data', async ({ data, names }) => {
    for (const { same } of await comparedInPython(dumps[data], 'python')) expect(same).toEqual(names)
  })

  test.skipIf(!python).each([
    ['fast', 1.5],
    ['exact', 0.5],
  ])('pytorch gives the same samples, and with jpeg "%s" pixels within a mean of %d levels', async (jpeg, levels) => {
    const folder = jpeg === 'fast' ? dumps.flowers : prepare(flowers(jpeg))
    for (const { same, difference } of await comparedInPython(folder, 'pytorch')) {
      expect(same).toEqual(expect.arrayContaining(['__index__', 'label']))
      expect(difference * STD * 255).toBeLessThan(levels)
    }
  })
})
