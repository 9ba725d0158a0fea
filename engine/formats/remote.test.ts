import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { zipSync } from 'fflate'
import { describe, expect, it } from 'vitest'
import { openReader } from '../dataset/description.js'
import { extentsOf } from '../storage/ahead.js'
import { fetchExtents } from '../storage/remote/fetch-extents.js'
import { filesIn } from '../storage/testing/files-in.js'
import { noise, standIn } from '../storage/testing/stand-in.js'
import { realData, scratchFolder } from '../testing/environment.js'
import type { Source } from './source.js'
import { npyFile, tarFile, type TarMember } from './testing/builders.js'
import { failureOf, open, rawSamples, selfNamed, sha256 } from './testing/datasets.js'

type Files = Record<string, string | Uint8Array>

async function contentsOf(source: Source) {
  const splits = Object.entries(source.splits).map(async ([name, { fingerprint, fields }]) => {
    const hashed = (_: string, value: unknown) => (typeof value === 'bigint' ? String(value) : value)
    const samples = (await rawSamples(source, name)).map(({ key, values }) => [
      key,
      ...Object.values(values).map((value) => {
        const { bytes } = Object(value) as { bytes?: Uint8Array }
        return bytes ? sha256(bytes) : JSON.stringify(value, hashed)
      }),
    ])
    return { name, fingerprint, fields, samples }
  })
  return { format: source.format, classes: source.classes, splits: await Promise.all(splits) }
}

async function expectSame(format: string, files: Files, within = '', options = {}, settings = {}) {
  const local = await contentsOf(await open(path.join(scratchFolder(files), within), options))
  expect([local.format, local.splits[0].samples.length > 0]).toEqual([format, true])
  const server = await standIn({}, { pageSize: 3, ...settings })
  server.put(files, 'my data/')
  for (const base of ['s3://bucket/my data', `${server.origin}/my%20data`, 'hf://datasets/owner/name/my data']) {
    const source = await open(`${base}/${within}`, { ...options, glance: true } as object)
    const { train = Object.values(source.splits)[0] } = source.splits
    const indices = Array.from({ length: train.length }, (_, index) => index)
    const names = train.fields.map(({ name }) => name)
    await (
      await fetchExtents(await extentsOf(await openReader(train), indices, names))
    ).done
    // Each format names all the bytes that it will read.
    const asked = server.seen.length
    await rawSamples({ ...source, splits: { train } })
    expect(server.seen.slice(asked).map(({ url }) => url)).toEqual([])
    expect(await contentsOf(source)).toEqual(local)
  }
}

const odd = selfNamed(
  ...['a b+c', '100%25', 'é#?&=', "(it's)*", '日本;,@'].map((name, at) => `${name}/${name}${at}.jpg`),
)
const photos = selfNamed(...Array.from({ length: 12 }, (_, at) => `${at % 2 ? 'cat' : 'dog'}/${at}.jpg`))
const table = `id,label\n${Object.keys(photos)
  .map((key) => `${key},${key[0]}`)
  .join('\n')}`
const members = (count: number, bytes: number) =>
  Array.from({ length: count }, (_, at): TarMember[] => [
    [`${at}.jpg`, noise(bytes + 977 * (at % 13), at)],
    [`${at}.cls`, String(at % 3)],
  ]).flat()
const shard = await tarFile(members(30, 30_000))
const archive = await tarFile(Object.entries(photos))
const zipped = zipSync(Object.fromEntries(Object.keys(photos).map((key, at) => [key, noise(60_000, at)])))

describe('a bucket, a web server and the Hub give what a disk does', () => {
  it.each<[string, Files, string?, object?, object?]>([
    ['image-folder', odd],
    ['image-folder', photos, '*/1*.jpg'],
    ['image-folder', { ...photos, 'metadata.csv': table.replace('id', 'file_name') }],
    ['image-folder', photos, '', { holdout: { splits: { val: 0.3 }, seed: 0 } }],
    ['image-folder', { 'photos.zip': zipped }, 'photos.zip'],
    [
      'csv',
      { ...photos, 't.csv': table },
      '',
      { files: { train: 't.csv' }, media: { image: '{id}' } },
      { indexes: false },
    ],
    ['csv', { ...photos, 't.csv': table }, 't.csv', { types: { id: 'image' } }],
    ['webdataset', { 's-0.tar': shard, 's-1.tar': gzipSync(shard) }, 's-{0..1}.tar', {}, { indexes: false }],
    ['webdataset', { 'a.tar': shard }, 'a.tar', {}, { ranges: false }],
    ['tar-folder', { 'a.tar': archive }],
    ['npy', { 'x.npy': npyFile([5, 1e6], noise(5e6)), 'y.npy': npyFile([5], [1, 2, 3, 4, 5]) }],
    ['jsonl', { 'train.jsonl': '{"a":1}\n{"a":2}\n', 'test.jsonl': '{"a":3}', 'empty.txt': '' }],
  ])('as %s, case %#', expectSame)

  it.skipIf(!realData).each([
    ['npz', 'digits-arrays', /compressed\.npz$/],
    ['parquet', 'hf-flowers/parquet', /test.*\.parquet$/],
    ['arrow', 'hf-flowers/arrow', /^test\/.*\.(arrow|json)$/],
    ['voc', 'voc-bccd', /_0000[0-4]\./],
  ])('as %s', async (format, name, wanted) => {
    await expectSame(format, filesIn(path.join(realData, name), wanted))
  })
})

it('downloads little of a shard, or of a folder of photos, for a glance', async () => {
  const large = await tarFile(members(150, 100_000))
  const server = await standIn({ 'a.tar': large }, { latencyMs: 2 })
  const { splits } = await open('s3://bucket/a.tar', { glance: true } as object)
  const local = await open(path.join(scratchFolder({ 'a.tar': large }), 'a.tar'))
  expect([splits.train.length, splits.train.fingerprint]).toEqual([150, local.splits.train.fingerprint])
  expect([server.bytesSent < large.length / 4, server.mostAtOnce > 4]).toEqual([true, true])
  server.seen.length = 0
  server.put(selfNamed(...Array.from({ length: 500 }, (_, at) => `${at % 2}/${at}.jpg`)), 'photos/')
  await open('s3://bucket/photos')
  expect(server.seen.length).toBeLessThan(30)
})

it('says what is wrong with an address', async () => {
  const { origin } = await standIn({ 'data/train.csv': 'a\n1\n' }, { indexes: false })
  expect(await failureOf(open('s3://bucket/data/trian.csv'))).toMatch(
    /^PATH_NOT_FOUND .*\nDid you mean s3:..bucket.data.train.csv/,
  )
  expect(await failureOf(open(`${origin}/data/none.csv`))).toMatch(/^PATH_NOT_FOUND .*\nCheck the address/)
  expect(await failureOf(open(`${origin}/data`))).toMatch(/no folder with an index page.*\n.*brace pattern/)
  expect(await failureOf(open('hf://models/owner/name'))).toMatch(/^USAGE .*\n.*hf:..datasets.OWNER.NAME/)
  expect(await failureOf(open('hf://datasets/owner/name/none'))).toMatch(/^PATH_NOT_FOUND/)
})
