import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { parseConfig } from '../config/parse.js'
import { failureOf, lengthsOf, open, rawSamples, samplesOf } from '../formats/testing/datasets.js'
import type { Source } from '../formats/source.js'
import { decodeImage } from '../media/image.js'
import { encodePng } from '../media/testing/png.js'
import { projectRoot, python, run, scratchFolder, warmPython } from '../testing/environment.js'
import { buildExport } from './build.js'
import { saveExport } from './save.js'

const picture = encodePng({ width: 1, height: 1, channels: 3, pixels: new Uint8Array(3) })
const rows = Array.from({ length: 20 }, (_, at) => `r${at},${at % 2},${at % 5}\n`).join('')
const folder = scratchFolder({
  'folds.csv': `id,label,fold\n${rows}`,
  'changed.csv': `id,label,fold\n${rows}`,
  'joined.csv': 'a,b\n1,2\n\ufeffa,b\n-9,-9\n',
  'parts/all.csv': 'id,label\na,0\nb,1\n',
  'parts/part_1/b.png': picture,
  'parts/part_2/a.png': picture,
  'hive/kind=cat/n=1/p.csv': 'x\n1\n',
  'hive/kind=dog/n=2/p.csv': 'x\n2\n3\n',
  ...Object.fromEntries(Array.from({ length: 9 }, (_, at) => [`photos/${at % 3 ? 'cat' : 'dog'}/${at}.png`, picture])),
})
const at = (name: string) => path.join(folder, name)
const PACKED = ['csv', 'json', 'tar', 'arrow', 'parquet', 'npy'].map((kind) => `a.${kind}.zst`)

function oracle(...args: string[]) {
  const script = path.join(projectRoot, 'engine/formats/testing/downloads_oracle.py')
  const { status, stdout, stderr } = run(warmPython, [script, ...args])
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

async function plainSamples(source: Source, split?: string, fields?: string[]) {
  const plain = (value: unknown) => (value instanceof Uint8Array ? [...value] : value)
  return (await samplesOf(source, split)).map((sample) =>
    Object.fromEntries((fields ?? Object.keys(sample)).map((name) => [name, plain(sample[name])])),
  )
}

describe.skipIf(!python)('data as its own libraries write it', () => {
  let fromH5py: unknown
  beforeAll(() => void (fromH5py = oracle('write', folder)))

  test('HDF5 gives what h5py gives', async () => {
    expect(await plainSamples(await open(at('kinds.h5')))).toEqual(fromH5py)
    const source = await open(at('splits.hdf5'))
    expect(lengthsOf(source)).toEqual({ train: 3, test: 2 })
    expect(source.splits.test.fields).toMatchObject([{ name: 'x', dtype: 'int64', shape: [2, 3] }])
    expect(lengthsOf(await open(at('odd.h5'), { fields: ['x'] }))).toEqual({ train: 5 })
  })

  test.each([
    ['lzf.h5', /FORMAT_UNSUPPORTED.*filter other than gzip/],
    ['odd.h5', /FORMAT_UNSUPPORTED.*"records" holds records/],
    ['linked.h5', /FORMAT_UNSUPPORTED.*"x" is a link/],
    ['each.h5', /FORMAT_AMBIGUOUS.*may each be a sample/],
    ['cut.h5', /DATA_TRUNCATED/],
    ['cut.npy.zst', /DATA_TRUNCATED/],
    ['damaged.npy.zst', /DATA_CORRUPT.*compressed data is damaged/],
  ])('refuses %s', async (name, message) => {
    expect(await failureOf(open(at(name)))).toMatch(message)
  })

  test('zstd is read in every format that gzip is', async () => {
    for (const name of PACKED)
      expect((await samplesOf(await open(at(name)))).flatMap(Object.values), name).toEqual([1, 2])
    const bytesOf = async (name: string) =>
      Buffer.concat(
        (await rawSamples(await open(at(name)))).map(({ values }) => (values.large as { bytes: Uint8Array }).bytes),
      )
    expect((await bytesOf('large.npy.zst')).equals(await bytesOf('large.npy'))).toBe(true)
  })

  test('GIF gives Pillow’s pixels and indices, and a cut one is refused', () => {
    const names = readdirSync(folder).filter((name) => name.endsWith('.gif'))
    expect(names).toHaveLength(9)
    for (const name of names) {
      const bytes = readFileSync(at(name))
      for (const kind of ['rgb', 'indices']) {
        const { pixels } = decodeImage(bytes, { jpeg: 'exact', exif: 'ignore', indices: kind === 'indices' })
        expect(readFileSync(at(name.replace('gif', kind))).equals(pixels as Uint8Array), `${name} ${kind}`).toBe(true)
      }
      expect(() => decodeImage(bytes.subarray(0, bytes.length / 4), { jpeg: 'exact', exif: 'ignore' })).toThrow(
        /truncated/,
      )
    }
  })

  test('every export holds out the same groups, and finds media in parts', async () => {
    const holdout = { splits: { val: 0.4 }, group: 'fold' }
    const grouped = parseConfig({ version: 1, dataset: { path: at('folds.csv'), holdout }, workers: 0 })
    const parted = parseConfig({
      version: 1,
      dataset: { path: at('parts/all.csv'), media: { image: 'part_*/{id}.png' } },
      workers: 0,
    })
    const cwd = scratchFolder()
    for (const [name, config, target] of [
      ['node', grouped, 'node'],
      ['engine', grouped, 'python'],
      ['plain', grouped, 'pytorch'],
      ['parted', parted, 'pytorch'],
    ] as const) {
      const out = path.join(cwd, name)
      await saveExport(await buildExport(config, await open('', config.dataset), { target, folder: out }), out)
    }
    const printed = (program: string, ...args: string[]) => {
      const { status, stdout, stderr } = run(program, args, { cwd })
      expect(status, stderr).toBe(0)
      return JSON.parse(stdout)
    }
    const source = await open('', grouped.dataset)
    const ids = await Promise.all(
      ['train', 'val'].map(async (split) => (await samplesOf(source, split)).map(({ id }) => id)),
    )
    expect(ids.map(({ length }) => length)).toEqual([12, 8])
    const inNode = `
      import { makeLoader } from './node/loader.mjs'
      const ids = []
      for (const split of ['train', 'val']) for await (const { id } of await makeLoader({ split })) ids.push(id)
      console.log(JSON.stringify(ids))`
    expect(printed(process.execPath, '--input-type=module', '-e', inNode)).toEqual(ids)
    const inPython = `
import json, engine.loader, plain.loader, parted.loader
ids = [[batch["id"] for split in ("train", "val") for batch in each.loader.make_loader(split)] for each in (engine, plain)]
print(json.dumps([*ids, [batch["image"].shape for batch in parted.loader.make_loader()]]))`
    expect(printed(warmPython, '-c', inPython)).toEqual([ids, ids, [[2, 3, 1, 1]]])
  })

  test('the plain PyTorch export gives the same samples, and stops if carved data has changed', async () => {
    const holdout = { splits: { val: 0.3 } }
    const datasets = [
      ...[...PACKED, 'a.parquet.gz', 'kinds.h5', 'splits.hdf5', 'hive'].map((name) => ({ path: name })),
      { path: 'hive', fields: ['kind'], types: { kind: 'label' } },
      { path: 'joined.csv', repeatedHeaders: 'skip', missing: { a: ['-9'] }, fill: { a: 7 } },
      { path: 'folds.csv', splitBy: { field: 'fold', splits: { test: 4 } }, holdout },
      { path: 'clips', holdout },
      { path: 'photos', fields: ['label'], holdout },
      { path: 'changed.csv', holdout },
    ]
    const [exports, expected]: [string[], unknown[]] = [[], []]
    for (const dataset of datasets) {
      const config = parseConfig({ version: 1, dataset: { ...dataset, path: at(dataset.path) }, batchSize: 1 })
      const source = await open('', config.dataset)
      const out = scratchFolder()
      await saveExport(await buildExport(config, source, { target: 'pytorch', folder: out }), out)
      const splits = Object.keys(source.splits).map(async (split) => [
        split,
        await plainSamples(source, split, config.dataset.fields),
      ])
      exports.push(out)
      expected.push(Object.fromEntries(await Promise.all(splits)))
    }
    writeFileSync(at('changed.csv'), readFileSync(at('changed.csv'), 'utf8').replace('r1,', 'r2,'))
    expect(oracle('load', ...exports)).toEqual(
      expected.with(-1, expect.stringContaining('has changed since it was exported')),
    )
  })
})
