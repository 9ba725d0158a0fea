import path from 'node:path'
import { setImmediate as later } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import { afterAll, describe, expect, it } from 'vitest'
import type { Backend } from '../storage/backends/backend.js'
import { BACKENDS } from '../storage/backends/registry.js'
import { filesIn } from '../storage/testing/files-in.js'
import { realData, scratchFolder } from '../testing/environment.js'
import { idxFile, npyFile, safetensorsFile, tarFile } from './testing/builders.js'
import { failureOf, open, rawSamples, selfNamed } from './testing/datasets.js'

type Files = Record<string, string | Buffer>

const stored = new Map<string, Buffer>()
const under = (folder: string) => [...stored.keys()].filter((location) => location.startsWith(`${folder}/`))
const stampOf = ({ length }: Buffer) => ({ size: length, modified: 1, revision: 'first' })

/** Answers in a later turn of the event loop, and writes nothing before then. */
const slow: Backend = {
  async list(folder) {
    await later()
    const names = new Set(under(folder).map((location) => location.slice(folder.length + 1).split('/')[0]))
    return [...names].map((name) => ({ name, kind: stored.has(`${folder}/${name}`) ? 'file' : 'folder' }))
  },
  async stat(location) {
    await later()
    const bytes = stored.get(location)
    if (bytes) return { kind: 'file', ...stampOf(bytes) }
    return under(location).length > 0 ? { kind: 'folder', real: location } : undefined
  },
  async read(location, range) {
    await later()
    const bytes = stored.get(location)
    if (!bytes) return undefined
    const { offset, into } = range ?? { offset: 0, into: new Uint8Array(bytes.length) }
    return { ...stampOf(bytes), bytes: into.subarray(0, bytes.copy(into, 0, offset)) }
  },
}
BACKENDS.set('slow', slow)
afterAll(() => void BACKENDS.delete('slow'))

async function contentsOf(location: string, options: object) {
  const source = await open(location, options)
  const { digest, fingerprint } = source.splits.train
  return { format: source.format, digest, fingerprint, samples: await rawSamples(source) }
}

async function expectSame(format: string, files: Files, pattern = '', options = {}) {
  const bucket = `slow://bucket-${stored.size}`
  for (const [key, content] of Object.entries(files)) stored.set(`${bucket}/${key}`, Buffer.from(content))
  const local = await contentsOf(path.join(scratchFolder(files), pattern), options)
  expect([local.format, local.samples.length > 0]).toEqual([format, true])
  expect(await contentsOf(`${bucket}/${pattern}`, options)).toEqual(local)
}

const photos = selfNamed('cat/1.jpg', 'dog/2.jpg')
const shard = await tarFile([
  ['a.jpg', 'photo'],
  ['a.cls', '3'],
])
const tensors = safetensorsFile({ x: { dtype: 'U8', shape: [2], data_offsets: [0, 2] } }, [1, 2])

describe('storage that is truly asynchronous gives what a disk does', () => {
  it.each<[string, Files, string?, object?]>([
    ['image-folder', photos],
    ['image-folder', photos, '*/*.jpg'],
    ['audio-folder', selfNamed('no/1.wav', 'yes/2.wav')],
    ['image-folder', { ...photos, 'metadata.csv': 'file_name,caption\ndog/2.jpg,A dog\n' }],
    ['webdataset', { 's-0.tar': shard, 's-1.tar': gzipSync(shard) }, 's-{0..1}.tar'],
    ['npy', { 'x.npy': npyFile([2, 2], [1, 3, 2, 4], '|u1', true), 'y.npy': npyFile([2], [5, 6]) }],
    ['safetensors', { 'a.safetensors': tensors }],
    [
      'idx',
      { 'images-idx3-ubyte': idxFile([1, 1, 1], [9]), 'labels-idx1-ubyte': idxFile([1], [2]) },
      'images-idx3-ubyte',
    ],
    ['csv', { 'a.csv.gz': gzipSync('a,b\n1,x\n2,y\n') }],
    ['jsonl', { 'a.jsonl': '{"a":1}\n{"a":2}\n' }, 'a.jsonl'],
  ])('as %s, case %#', expectSame)

  it('as tar-folder', async () => expectSame('tar-folder', { 'a.tar': await tarFile(Object.entries(photos)) }))

  it.skipIf(!realData).each([
    ['npz', 'digits-arrays', /compressed\.npz$/],
    ['parquet', 'parquet-testing', /^alltypes_plain\.snappy/],
    ['arrow', 'hf-flowers/arrow', /^train\/.*\.(arrow|json)$/],
  ])('as %s', async (format, folder, wanted) => {
    await expectSame(format, filesIn(path.join(realData, folder), wanted))
  })
})

it('takes a file URL for its path, and refuses a scheme that it has no storage for', async () => {
  const folder = scratchFolder(selfNamed('a b/1.jpg'))
  expect((await open(pathToFileURL(path.join(folder, 'a b')).href)).root).toBe(path.join(folder, 'a b'))
  expect(await failureOf(open('unknown://bucket/data'))).toMatch(
    /^FORMAT_UNSUPPORTED .*unknown:\/\/ addresses.*\n.*download/,
  )
})
