import { gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { openLoader } from '../index.js'
import type { Tensor } from '../tensor/tensor.js'
import { scratchFolder } from '../testing/environment.js'
import { idxFile, npyFile, tarFile, type TarMember } from './testing/builders.js'

const pixel = (level: number) => Buffer.concat([Buffer.from('P5 1 1 255\n'), Buffer.of(level)])
const classFolders: TarMember[] = [
  ['a/1.pgm', pixel(10)],
  ['b/2.pgm', pixel(20)],
]
const pictures = [10, 10, 10, 20, 20, 20]

it.each<[string, Record<string, string | Uint8Array>, object]>([
  [
    'a folder with metadata',
    { '1.pgm': pixel(10), '2.pgm': pixel(20), 'metadata.csv': 'file_name,label\n1.pgm,dog\n2.pgm,cat\n' },
    { image: pictures, label: [1, 0] },
  ],
  ['a tar of class folders', { 'a.tar': await tarFile(classFolders) }, { image: pictures, label: [0, 1] }],
  [
    'a gzipped WebDataset',
    { 'a.tgz': gzipSync(await tarFile([...classFolders, ['b/2.cls', '4'], ['a/1.cls', '3']])) },
    { pgm: pictures, cls: [3, 4] },
  ],
  [
    'IDX',
    { 'images-idx3-ubyte': idxFile([2, 1, 1], [10, 20]), 'labels-idx1-ubyte': idxFile([2], [3, 4]) },
    { image: [10, 20], label: [3, 4] },
  ],
  [
    'arrays',
    { 'x.npy': npyFile([2, 2], [1, 3, 2, 4], '|u1', true), 'y.npy': npyFile([2], [5, 6]) },
    { x: [1, 2, 3, 4], y: [5, 6] },
  ],
])('worker threads batch %s', async (_, files, expected) => {
  const loader = await openLoader({ version: 1, dataset: { path: scratchFolder(files) }, workers: 2 })
  const batches = []
  try {
    for await (const { __index__, ...fields } of loader) {
      batches.push(
        Object.fromEntries(
          Object.entries(fields).map(([name, value]) => [name, (value as Tensor).toArray().map(Number)]),
        ),
      )
    }
  } finally {
    await loader.close()
  }
  expect(batches).toEqual([expected])
})
