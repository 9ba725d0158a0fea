import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { python, runPython, scratchFolder } from '../../testing/environment.js'
import type { Source } from '../source.js'
import { failureOf, keysOf, open, samplesOf, selfNamed } from '../testing/datasets.js'
import { filesOf, readingsOf, tables } from '../testing/layouts.js'

const card = (configs: string) => ({ 'README.md': `---\nlicense: mit\nconfigs:\n${configs}\n---\n# Title\n` })

async function textsOf(source: Source) {
  const splits = Object.keys(source.splits).map(async (split) => [
    split,
    (await samplesOf(source, split)).map(({ text }) => text),
  ])
  return Object.fromEntries(await Promise.all(splits)) as unknown
}

it.skipIf(!python)('reads what the datasets library reads from its cards, saves and cache', async () => {
  const script = new URL('../testing/datasets_oracle.py', import.meta.url)
  const cases = JSON.parse(runPython(readFileSync(script, 'utf8'), [scratchFolder()])) as [string, string?, object?][]
  expect(cases.length).toBeGreaterThan(10)
  for (const [folder, subset, expected] of cases) {
    expect(await textsOf(await open(folder, { subset: subset ?? undefined })), `${folder} ${subset}`).toEqual(expected)
  }
})

describe('a dataset card', () => {
  const two = {
    ...tables('a/train.csv', 'b/train.csv'),
    ...card('- {config_name: main, data_dir: a}\n- {config_name: 1.0, data_files: b/*}'),
  }

  it('offers its subsets where it has no default', async () => {
    expect(await readingsOf(two)).toEqual([{ train: ['a/train.csv'] }, { train: ['b/train.csv'] }])
    expect(await filesOf(two, { subset: '1.0' })).toEqual({ train: ['b/train.csv'] })
    expect(await failureOf(filesOf(two, { subset: 'mian' }))).toMatch(/^CONFIG_INVALID.*\nDid you mean "main"/)
    expect(await failureOf(filesOf(tables('a.csv'), { subset: 'main' }))).toMatch(/declares no subsets/)
  })

  it('is followed inside a wrapping folder, as any editor saves it', async () => {
    const text = card('- config_name: default\n  data_files: café.csv')['README.md']
    const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`
    const name = 'repo/café.csv'.normalize('NFD')
    for (const saved of [windows, Buffer.from(windows, 'utf16le'), text.slice(0, text.lastIndexOf('\n#'))]) {
      expect(await filesOf({ ...tables(name, 'repo/b.csv'), 'repo/README.md': saved })).toEqual({ train: [name] })
    }
  })

  it('offers the splits that were fetched, and refuses what it cannot follow', async () => {
    const partial = {
      ...tables('a.csv'),
      ...card('- {config_name: x, data_files: [{split: train, path: a.csv}, {split: test, path: b*}]}'),
    }
    expect(await failureOf(filesOf(partial))).toMatch(/^PATH_NOT_FOUND Cannot find b\*, which .*README\.md names/)
    expect(await readingsOf(partial)).toEqual([{ train: ['a.csv'] }])
    const failure = (configs: string) => failureOf(filesOf({ ...tables('t-00000-of-00002.csv'), ...card(configs) }))
    expect(await failure('- {config_name: x, data_files: t-*}')).toMatch(/Only 1 of the 2 shards/)
    expect(await failure('- {config_name: x, data_files: t-*, names: [a]}')).toMatch(/with names, which/)
    expect(await failure('- {config_name: x, data_files: [{split: a}]}')).toMatch(/^DATA_CORRUPT.*configs\.0/)
    expect(await failure('- [')).toMatch(/^DATA_CORRUPT.*README\.md/)
  })

  it('gives folders of photos their splits', async () => {
    const source = await open(
      scratchFolder({
        ...selfNamed('a/cat/1.jpg', 'a/dog/2.jpg', 'b/dog/3.jpg', 'figure.png'),
        ...card('- {config_name: x, data_files: [{split: train, path: a/**}, {split: test, path: b/**}]}'),
      }),
    )
    expect(await samplesOf(source, 'test')).toEqual([{ image: 'b/dog/3.jpg', label: 1 }])
  })
})

describe("the hub's cache", () => {
  const revisions = { ...tables('snapshots/a1/train.csv', 'snapshots/b2/train.csv'), 'blobs/0': '' }

  it('is read at refs/main, or asks which revision', async () => {
    expect(await filesOf({ ...revisions, 'refs/main': 'b2\n' })).toEqual({ train: ['snapshots/b2/train.csv'] })
    expect(await failureOf(filesOf({ ...revisions, 'refs/main': 'c3' }))).toMatch(/Cannot find snapshots\/c3/)
    expect(await readingsOf(revisions)).toHaveLength(2)
    const photos = selfNamed('snapshots/a1/cat/0.jpg', 'snapshots/b2/cat/1.jpg', 'snapshots/b2/dog/2.jpg')
    expect(await keysOf(await open(scratchFolder({ ...photos, 'refs/main': 'b2' })))).toEqual([
      'cat/1.jpg',
      'dog/2.jpg',
    ])
  })

  it.skipIf(process.platform === 'win32')('refuses a split with a blob that was never fetched', async () => {
    const folder = scratchFolder({ ...tables('a.csv', 'b.csv'), ...card('- {config_name: x, data_files: "*.csv"}') })
    rmSync(path.join(folder, 'b.csv'))
    symlinkSync('blob', path.join(folder, 'b.csv'))
    expect(await failureOf(open(folder))).toMatch(/^PATH_NOT_FOUND.*lead nowhere \(b\.csv\)/)
  })
})

describe('what writers leave', () => {
  it.each([
    [['part-0.csv', '_temporary/0/part-1.csv', '.part-0.csv', '_errors/part-0.csv'], ['part-0.csv']],
    [['_data.csv'], ['_data.csv']],
    [['part-00000-1f2e.c000.csv', 'part-00002-1f2e.c000.csv'], undefined],
    [['2019.csv', '2021.csv'], undefined],
  ])('of %j', async (names, read) => expect(await filesOf(tables(...names))).toEqual({ train: read ?? names }))

  it('reads a file beside its compressed twin once, in a pattern too', async () => {
    const files = {
      ...tables('a-0.csv'),
      'a-0.csv.gz': gzipSync('text,n\nx,1\n'),
      'a-1.csv.gz': gzipSync('text,n\ny,1\n'),
    }
    for (const within of ['', '*'])
      expect(await filesOf(files, {}, within)).toEqual({ train: ['a-0.csv', 'a-1.csv.gz'] })
  })

  it.each([
    [['a.csv', '_delta_log/0.json'], /Delta Lake/],
    [['t/a.csv', 't/_delta_log/0.json'], /Delta Lake/],
    [['data/a.csv', 'metadata/v1.metadata.json'], /Iceberg/],
    [['a.csv', '.hoodie/hoodie.properties'], /Hudi/],
    [['s-00000-of-00003.csv', 's-00002-of-00003.csv'], /Only 2 of the 3 shards/],
    [['s-0000.csv', 's-0001.csv', 's-0003.csv'], /Number 2 of the shards/],
    [['s-00000-of-00001.csv', 's-00000-of-00002.csv', 's-00001-of-00002.csv'], /different saves/],
    [['s-00000-of-00001-0123456789abcdef.csv', 's-00000-of-00001-fedcba9876543210.csv'], /different saves/],
    [['train.csv.xz', 'val.csv'], /packed in a way that is not read: train\.csv\.xz/],
    [['train.csv.part', 'val.csv'], /only partly fetched/],
  ])('refuses %j', async (names, failure) => expect(await failureOf(filesOf(tables(...names)))).toMatch(failure))

  it('refuses a partition of a Delta table, and offers each whole save of a mixed set', async () => {
    expect(await failureOf(filesOf(tables('y=1/a.csv', '_delta_log/0.json'), {}, 'y=1'))).toMatch(/Delta Lake/)
    const [one, ...two] = ['s-00000-of-00001.csv', 's-00000-of-00002.csv', 's-00001-of-00002.csv']
    expect(await readingsOf(tables(one, ...two))).toEqual([{ train: [one] }, { train: two }])
  })
})

it('names a Git LFS pointer in every format', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'ab'.repeat(32)}\nsize 9\n`
  for (const ending of 'csv csv.gz jsonl json parquet arrow npy npz safetensors tar zip jpg wav h5 mp3'.split(' ')) {
    for (const within of ['', `a.${ending}`]) {
      expect(await failureOf(filesOf({ [`a.${ending}`]: pointer }, {}, within)), ending).toMatch(
        /LFS.*\n.*git lfs pull/,
      )
    }
  }
  expect(await failureOf(filesOf({ 'train.json': pointer, 'test.json': '{"a":1}\n{"a":2}\n' }))).toMatch(/git lfs pull/)
})
