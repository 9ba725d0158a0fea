import { expect, test } from 'vitest'
import type { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, lengthsOf, open, samplesOf } from '../testing/datasets.js'

function npy(shape: number[], fill: number, type = '|u1') {
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join()},), }\n`
  const values = Buffer.alloc(
    shape.reduce((a, b) => a * b),
    fill,
  )
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}`, 'latin1'),
    values,
  ])
}

const folderOf = (...names: string[]) =>
  scratchFolder(Object.fromEntries(names.map((name, at) => [name, npy([2, 1], at)])))

test('class folders hold one sample a file', async () => {
  const source = await open(folderOf('train/cat/0.npy', 'train/dog/0.npy', 'val/dog/7.npy'))
  expect(source).toMatchObject({ format: 'npy-folder', classes: ['cat', 'dog'] })
  expect(source.splits.train.fields[0]).toMatchObject({ dtype: 'uint8', shape: [2, 1] })
  expect(await samplesOf(source, 'val')).toEqual([{ data: [2, 2], label: 1 }])
})

test('an axis may vary, and a file of another dtype fails by name', async () => {
  const root = scratchFolder({ 'a/1.npy': npy([2, 3], 0), 'a/2.npy': npy([5, 3], 0), 'b/3.npy': npy([2, 3], 0, '|i1') })
  const source = await open(root)
  expect(source.splits.train.fields[0].shape).toEqual([null, 3])
  expect(await failureOf(samplesOf(source))).toMatch(/3\.npy.*it is int8/)
})

test('numbered files are a question, unless their names or the config call them shards', async () => {
  const root = folderOf('0.npy', '1.npy', '2.npy')
  const { details } = (await open(root).catch((error: unknown) => error)) as BatchscopeError
  const sources = await Promise.all(details.readings!.map(({ dataset }) => open('', dataset)))
  expect(sources.map(lengthsOf)).toEqual([{ train: 3 }, { train: 6 }])
  expect(lengthsOf(await open(root, { fields: ['data'] }))).toEqual({ train: 6 })
  expect(lengthsOf(await open(folderOf(...[0, 1, 2, 3].map((at) => `part-${at}.npy`))))).toEqual({ train: 8 })
  expect(await failureOf(open(folderOf('p/x.npy', 'p/y.npy', 'q/x.npy', 'q/y.npy')))).toMatch(/may be one sample/)
})
