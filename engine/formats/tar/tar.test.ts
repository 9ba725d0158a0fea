import { readFileSync, utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import type { DatasetConfig } from '../../dataset/options.js'
import { python, runTorch, scratchFolder } from '../../testing/environment.js'
import { npyFile, tarFile, type TarMember } from '../testing/builders.js'
import { failureOf, keysOf, lengthsOf, open, samplesOf } from '../testing/datasets.js'

const selfNamed = (...names: string[]) => names.map((name): TarMember => [name, name])
const openTar = async (members: TarMember[], options?: Partial<DatasetConfig>) =>
  open(scratchFolder({ 'a.tar': await tarFile(members) }), options)

describe('WebDataset', () => {
  it.skipIf(!python)('gives the samples of the webdataset library, for ustar, GNU and PAX', async () => {
    const script = readFileSync(new URL('../testing/webdataset_oracle.py', import.meta.url), 'utf8')
    const expected = Object.entries(JSON.parse(runTorch(script, [scratchFolder()])))
    expect(expected).toHaveLength(3)
    for (const [shard, samples] of expected) {
      expect(await samplesOf(await open(shard, { fields: ['__key__'] })), shard).toEqual(samples)
    }
  })

  it('reads plain and gzipped shards by split, or in the order of a brace pattern', async () => {
    const shard = (label: number) =>
      tarFile([
        ['x.jpg', 'photo'],
        ['x.cls', `${label}`],
      ])
    const folder = scratchFolder({
      'train-9.tar': await shard(9),
      'train-10.tar': gzipSync(await shard(10)),
      'val-0.tar.gz': gzipSync(await shard(0)),
    })
    const source = await open(folder)
    expect([source.format, lengthsOf(source), source.splits.train.blocks]).toEqual([
      'webdataset',
      { train: 2, val: 1 },
      [0, 1],
    ])
    expect(await keysOf(source)).toEqual(['train-10.tar#0', 'train-9.tar#0'])
    expect(await samplesOf(await open(path.join(folder, 'train-{9..10}.tar')))).toEqual([
      { jpg: 'photo', cls: 9 },
      { jpg: 'photo', cls: 10 },
    ])
  })

  it('reports scattered files, missing fields and hidden members, from the cache too', async () => {
    const folder = scratchFolder({
      'a.tar': await tarFile(selfNamed('./a.jpg', './b.jpg', './._b.txt', './a.txt', 'README')),
    })
    for (const source of [await open(folder), await open(folder)]) {
      expect(await samplesOf(source)).toEqual([
        { jpg: './a.jpg', txt: './a.txt' },
        { jpg: './b.jpg', txt: null },
      ])
      expect(source.warnings).toEqual([
        'a.tar: Left out 1 hidden file or folder: ._b.txt.',
        expect.stringContaining('1 sample whose files are not adjacent: a.'),
        'a.tar: Left out 1 member that is not named KEY.FIELD: README.',
        'Split "train" has missing fields: "txt" in 1 sample.',
      ])
    }
  })

  it('refuses a sample of which only one member was appended again', async () => {
    const opening = openTar([...selfNamed('a.jpg', 'a.txt'), ['a.txt', 'corrected']])
    expect(await failureOf(opening)).toMatch(/^FORMAT_AMBIGUOUS .*some members of a sample twice/)
  })

  it('declares arrays by what all samples hold, and keeps big integers exact', async () => {
    const source = await openTar([
      ['a.npy', npyFile([1, 2], [1, 2])],
      ['a.json', '{"id":9007199254740993}'],
      ['b.npy', npyFile([2, 2], [1, 2, 3, 4])],
    ])
    expect(source.splits.train.fields[0]).toEqual({ name: 'npy', kind: 'tensor', dtype: 'uint8', shape: [null, 2] })
    expect((await samplesOf(source))[0].json).toEqual({ id: 9007199254740993n })
  })

  it('numbers class names once for all splits', async () => {
    const folder = scratchFolder({
      'train.tar': await tarFile([['a.cls', 'cat']]),
      'test.tar': await tarFile([['a.cls', 'dog\n']]),
    })
    const source = await open(folder)
    expect([source.classes, await samplesOf(source, 'test')]).toEqual([['cat', 'dog'], [{ cls: 1 }]])
  })

  it.each([
    ['b.cls', '', /^DATA_CORRUPT Cannot read b\.cls in .*not a class number/],
    ['b.cls', '1.5', /not a class number/],
    ['b.json', '{', /^DATA_CORRUPT Cannot read b\.json in .*JSON/],
    ['b.txt', Buffer.of(0xe9), /not UTF-8/],
    ['b.npy', npyFile([9], [1]), /^DATA_TRUNCATED/],
  ])('opens, and fails at the sample with a bad %s', async (name, content, failure) => {
    const source = await openTar([
      ['a.cls', '1'],
      [name, content],
    ])
    expect(await failureOf(samplesOf(source))).toMatch(failure)
  })

  it("never gives another sample's bytes from a rewritten shard", async () => {
    const file = path.join(scratchFolder({ 'a.tar': await tarFile(selfNamed('a.txt', 'b.txt')) }), 'a.tar')
    utimesSync(file, 1, 1)
    const source = await open(file)
    writeFileSync(file, await tarFile(selfNamed('b.txt', 'a.txt')))
    expect(await failureOf(samplesOf(source))).toMatch(/^SOURCE_CHANGED/)
    expect(await samplesOf(await open(file))).toEqual([{ txt: 'b.txt' }, { txt: 'a.txt' }])
  })
})

describe('tars of class folders', () => {
  it.each([
    [['cat/1.jpg', 'dog/2.png'], 'tar-folder'],
    [['cat/cat.1.jpg', 'cat/cat.2.jpg', 'dog/dog.1.jpg', 'dog/dog.2.jpg'], 'tar-folder'],
    [['1.jpg', '2.png'], 'tar-folder'],
    [['1.jpg', '2.jpg'], 'webdataset'],
    [['22.0/1.1.png', '22.0/1.2.png', '23.0/1.1.png', '23.0/1.2.png'], 'webdataset'],
    [['cat/1.jpg', 'cat/1.txt', 'dog/2.jpg'], 'webdataset'],
  ])('reads %j as %s', async (names, format) => expect((await openTar(selfNamed(...names))).format).toBe(format))

  it('follows the rules of folders on disk, and links', async () => {
    const source = await openTar([
      ...selfNamed('set/val/dog/3.jpg', 'set/train/dog/2.jpg', 'set/train/cat/1.jpg', 'set/LICENSE'),
      ...selfNamed('__MACOSX/set/train/cat/._1.jpg', 'set/train/.ipynb_checkpoints/1.jpg'),
      ['set/train/dog/0.jpg', '', { type: 'link', linkname: 'set/train/dog/2.jpg' }],
      ['set/train/dog/1.jpg', '', { type: 'symlink', linkname: '../cat/1.jpg' }],
      ['set/train/dog/loop.jpg', '', { type: 'symlink', linkname: 'loop.jpg' }],
    ])
    expect(await samplesOf(source)).toEqual([
      { image: 'set/train/cat/1.jpg', label: 0 },
      { image: 'set/train/dog/2.jpg', label: 1 },
      { image: 'set/train/cat/1.jpg', label: 1 },
      { image: 'set/train/dog/2.jpg', label: 1 },
    ])
    expect(await keysOf(source, 'val')).toEqual(['a.tar#set/val/dog/3.jpg'])
    expect(source.warnings.join('\n')).toMatch(/2 hidden.*\n.*loop\.jpg/)
  })

  it('keeps one class map over a tar file for each split', async () => {
    const source = await open(
      scratchFolder({
        'train.tar': await tarFile(selfNamed('train/dog/2.jpg', 'train/cat/1.jpg')),
        'val.tar': await tarFile(selfNamed('dog/3.jpg')),
      }),
    )
    expect([source.classes, await samplesOf(source, 'val')]).toEqual([
      ['cat', 'dog'],
      [{ image: 'dog/3.jpg', label: 1 }],
    ])
  })

  it('can be read as WebDataset when the config says so', async () => {
    const source = await openTar(selfNamed('b/1.jpg', 'a/1.jpg'), { format: 'webdataset' })
    expect(await samplesOf(source)).toEqual([{ jpg: 'b/1.jpg' }, { jpg: 'a/1.jpg' }])
  })
})
