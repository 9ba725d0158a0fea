import { renameSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { Encoded } from '../../dataset/sample.js'
import { Tensor } from '../../tensor/tensor.js'
import { scratchFolder } from '../../testing/environment.js'
import { keysOf, open } from '../testing/datasets.js'
import { tableLayoutOf } from './layout.js'
import { coded, readAll, readContent, readPath, type Options } from './testing/tables.js'

const PETS = 'kind,mass,legs\ndog,1.5,4\n,,\nbird,,2\n,2.5,\n'

test('a text column becomes a label with one class map for all splits', async () => {
  const folder = scratchFolder({ 'train.csv': PETS, 'test.csv': 'kind\ncat\n' })
  const labels = async (classes?: Options['classes']) => {
    const { splits, classes: names } = await open(folder, { types: { kind: 'label' }, classes })
    const rows = [...(await readAll(splits.train)), ...(await readAll(splits.test))]
    return [names.join(), ...rows.map(({ kind }) => kind)]
  }
  expect(await labels()).toEqual(['bird,cat,dog', 2, 0, null, 1])
  expect(await labels(['dog', 'cat', 'bird', 'fish'])).toEqual(['dog,cat,bird,fish', 0, 2, null, 1])
  expect(await labels({ dog: 0, cat: 0, bird: 1 })).toEqual(['dog, cat,bird', 0, 1, null, 0])
  await expect(labels(['dog'])).rejects.toMatchObject(coded('CONFIG_INVALID', /lacks "bird", "cat"/))
})

test.each<[string, string[] | undefined, string[], number[]]>([
  ['2\n0', undefined, ['0', '1', '2'], [2, 0]],
  ['2\n0', ['a', 'b', 'c'], ['a', 'b', 'c'], [2, 0]],
  ['2\n0', ['2', '0'], ['2', '0'], [0, 1]],
  ['1\n-1', undefined, ['-1', '1'], [1, 0]],
])('numbers %j with classes %j are labels', async (cells, classes, names, labels) => {
  const read = await readContent('a.csv', `y\n${cells}\n`, { types: { y: 'label' }, classes })
  expect([read.classes, read.rows.map(({ y }) => y)]).toEqual([names, labels])
})

test('classes that differ only in how they are typed come with a warning', async () => {
  const { warnings } = await readContent('a.csv', 'y\ncat\nCat.\na\nA\n', { types: { y: 'label' } })
  expect(warnings).toEqual([expect.stringContaining('both "cat" and "Cat."')])
})

test('missing values stay visible unless they are filled', async () => {
  const features = { x: ['legs', 'mass'] }
  const gathered = async (fill?: Options['fill']) =>
    (await readContent('a.csv', PETS, { features, fill })).rows.map(({ x }) => x)
  const vectors = (...rows: number[][]) => rows.map((row) => Tensor.from('float32', row))
  expect(await gathered()).toEqual(vectors([4, 1.5], [2, NaN], [NaN, 2.5]))
  expect(await gathered({ legs: 3, x: -1 })).toEqual(vectors([4, 1.5], [2, -1], [3, 2.5]))
  const { rows } = await readContent('a.csv', PETS, { types: { kind: 'label' }, fill: { kind: 'dog', legs: 0 } })
  expect(rows.slice(1)).toEqual([
    { kind: 0, mass: null, legs: 2n },
    { kind: 1, mass: 2.5, legs: 0n },
  ])
})

test.each<[Options, RegExp]>([
  [{ types: { knid: 'label' } }, /Did you mean "kind"/],
  [{ types: { mass: 'int8' }, fill: { mass: 0.5 } }, /0.5 cannot be read as int8/],
  [{ features: { x: ['kind'] } }, /gathers "kind", which holds text/],
  [{ features: { mass: ['legs'] } }, /has the name of a column/],
])('%j is refused', async (options, message) => {
  await expect(readContent('a.csv', PETS, options)).rejects.toMatchObject(coded('CONFIG_INVALID', message))
})

test('a column of paths becomes media', async () => {
  const folder = scratchFolder({ 'a.csv': 'photo\nimages/1.png\nimages/2.png\n', 'images/1.png': 'one' })
  const read = () => readPath(path.join(folder, 'a.csv'), { types: { photo: 'image' } })
  await expect(read()).rejects.toMatchObject(coded('PATH_NOT_FOUND', /a.csv#1.*images\/2.png/))
  writeFileSync(path.join(folder, 'images/2.png'), 'two')
  expect((await read()).rows[1].photo).toEqual(new Encoded('image', new TextEncoder().encode('two')))
})

test('shards are joined, keyed by file and row, and must share their columns', async () => {
  const files = { 'part-0.csv': 'a,b\n1,x\n', 'part-1.csv': 'b,a\n', 'part-2.csv': 'Title\nb;a\ny;2\nz;3\n' }
  const source = await readPath(scratchFolder(files))
  expect(source.rows.map(({ a }) => a)).toEqual([1n, 2n, 3n])
  expect(await keysOf(source)).toEqual(['part-0.csv#0', 'part-2.csv#0', 'part-2.csv#1'])
  expect(tableLayoutOf(source.description)?.files[2].dialect).toMatchObject({
    delimiter: ';',
    dataLine: 3,
    names: ['b', 'a'],
  })
  await expect(open(scratchFolder({ ...files, 'part-3.csv': 'c\nx\n' }))).rejects.toMatchObject(
    coded('FORMAT_AMBIGUOUS', /part-3.csv have different columns/),
  )
})

test('a changed file is indexed again, and only a change alters the fingerprint', async () => {
  const folder = scratchFolder()
  const [file, moved] = [path.join(folder, 'a.csv'), path.join(folder, 'b.csv')]
  writeFileSync(file, 'x\na\nb\n')
  const before = await readPath(file)
  writeFileSync(file, 'x\nabc\n')
  const after = await readPath(file)
  expect(after.rows).toEqual([{ x: 'abc' }])
  expect(after.description.fingerprint).not.toBe(before.description.fingerprint)
  renameSync(file, moved)
  expect((await readPath(moved)).description.fingerprint).toBe(after.description.fingerprint)
})
