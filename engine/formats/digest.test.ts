import { cpSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { concat } from '../dataset/concat.js'
import type { Dataset } from '../dataset/dataset.js'
import { SharedMemoryDataset } from '../dataset/shared-memory-dataset.js'
import { subset } from '../dataset/subset.js'
import { TensorDataset } from '../dataset/tensor-dataset.js'
import { scratchFolder } from '../testing/environment.js'
import { idxFile, npyFile, tarFile, type TarMember } from './testing/builders.js'
import { open } from './testing/datasets.js'

/** Holds an `@` far from both ends, and is long enough for its digest to be cached. */
const long = `${'a'.repeat(600_000)}@${'a'.repeat(599_999)}`
const bytes = Buffer.from(long)
const members = [...'abcdefghijklmnopqrstu'].map((key): TarMember => [`${key}.txt`, key === 'k' ? '@' : 'a'])
const digestOf = async (location: string) => (await open(location)).splits.train.digest

function changeMiddle(file: string) {
  const content = readFileSync(file)
  content[content.lastIndexOf('@')]++
  writeFileSync(file, content)
  utimesSync(file, 5, 5)
}

it.each([
  ['y.npy', npyFile([1200, 1000], bytes)],
  ['images-idx3-ubyte', idxFile([12, 100, 1000], bytes)],
  ['a.jsonl', `{"text":"${long}"}\n`],
  ['a.tar', await tarFile(members)],
  ['metadata.csv', 'file_name,label\n1.jpg,@\n'],
])('follows every byte of %s, but not its place or time', async (name, content) => {
  const [folder, copy] = [scratchFolder({ [name]: content, '1.jpg': '' }), scratchFolder()]
  utimesSync(path.join(folder, name), 5, 5)
  const before = await digestOf(folder)
  cpSync(folder, copy, { recursive: true })
  changeMiddle(path.join(folder, name))
  expect(await digestOf(copy)).toBe(before)
  expect(await digestOf(folder)).not.toBe(before)
})

it('reads the labels whole beside an array that is too large for that', async () => {
  const header = npyFile([1200, 2 ** 26], [])
  const folder = scratchFolder({ 'x.npy': header, 'y.npy': npyFile([1200, 1000], bytes) })
  truncateSync(path.join(folder, 'x.npy'), header.length + 1200 * 2 ** 26)
  const before = await digestOf(folder)
  changeMiddle(path.join(folder, 'y.npy'))
  expect(await digestOf(folder)).not.toBe(before)
})

it.each<(values: Uint8Array) => Dataset>([
  (x) => new TensorDataset({ x }),
  (x) => SharedMemoryDataset.from([{ x }]),
  (x) => concat([subset(new TensorDataset({ x }), [0])]),
])('follows every byte in memory, case %#', (make) => {
  const digests = [bytes, bytes, Buffer.from(long.replace('@', 'b'))].map(
    (x) => make(new Uint8Array(x)).describe().digest,
  )
  expect([digests[0] === digests[1], digests[0] === digests[2]]).toEqual([true, false])
})
