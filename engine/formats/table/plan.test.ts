import { renameSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseConfig } from '../../config/parse.js'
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

async function labelsOf(train: string[], test: string[], options?: Options) {
  const files = Object.entries({ train, test }).map(([split, cells]) => [`${split}.csv`, `y\n${cells.join('\n')}\n`])
  const { splits } = await open(scratchFolder(Object.fromEntries(files)), { types: { y: 'label' }, ...options })
  return Promise.all([splits.train, splits.test].map(async (split) => (await readAll(split)).map(({ y }) => y)))
}

test.each<[string, string, Options, (number | null)[][]]>([
  [
    '0 1 2',
    '-1 1',
    {},
    [
      [0, 1, 2],
      [null, 1],
    ],
  ],
  ['1 2', '-100', {}, [[1, 2], [null]]],
  [
    'cat dog',
    '-1 ? dog',
    {},
    [
      [0, 1],
      [null, 2, 1],
    ],
  ],
  [
    '-1 1',
    '0 1',
    {},
    [
      [0, 1],
      [2, 1],
    ],
  ],
  ['cat dog', 'bird', {}, [[1, 2], [0]]],
  ['cat zebra', 'unknown', {}, [[0, 1], [2]]],
  ['2 10', '?', { missing: ['?'] }, [[2, 10], [null]]],
  ['-1 0 1', '0', { classes: ['0', '1'] }, [[null, 0, 1], [0]]],
  ['-1 0 1', '0', { classes: ['-1', '0', '1'] }, [[0, 1, 2], [1]]],
  ['0 1', '-1', { classes: ['cat', 'dog'] }, [[0, 1], [null]]],
])('train %j and test %j with %j have the right labels', async (train, test, options, labels) => {
  expect(await labelsOf(train.split(' '), test.split(' '), options)).toEqual(labels)
})

test.each([
  ['-1 0 1', '0', /-1 could be a class or a missing label[^]*dataset.classes/],
  ['2 10', '?', /split "test" holds "\?"[^]*dataset.missing/],
  ['0 1', '0.5', /split "test" holds "0.5"/],
  ['cat NA', 'cat', /"NA" on line 3[^]*dataset.missing/],
])('train %j and test %j are in doubt', async (train, test, message) => {
  await expect(labelsOf(train.split(' '), [test])).rejects.toMatchObject(coded('FORMAT_AMBIGUOUS', message))
})

test("no number or stand-in of another split changes train's labels", async () => {
  const cells = fc.array(fc.constantFrom('-2', '-1', '0', '1', '2', '10', '0.5', '1.0', '?', 'unknown'), {
    minLength: 1,
    maxLength: 3,
  })
  const outcome = (train: string[], test: string[]) =>
    labelsOf(train, test).then(
      ([labels]) => labels,
      ({ code }) => code,
    )
  const property = fc.asyncProperty(cells, fc.subarray(['a', 'B']), cells, async (own, names, test) => {
    const train = [...own, ...names]
    expect([await outcome(train, train), 'FORMAT_AMBIGUOUS']).toContainEqual(await outcome(train, test))
  })
  await fc.assert(property, { seed: 4, numRuns: 40 })
})

test.each(['__proto__', 'constructor'])('a column named %s takes settings like any other', async (name) => {
  const settings = { types: { [name]: 'int8' }, fill: { [name]: 7 }, features: { x: [name] } }
  const { dataset } = parseConfig({ version: 1, dataset: { path: 'a', ...settings } })
  for (const [file, content] of [
    ['a.csv', `${name},b\n,1\n`],
    ['a.jsonl', `{"${name}":null,"b":1}\n`],
  ]) {
    const { rows } = await readContent(file, content, {
      types: dataset.types,
      fill: dataset.fill,
      features: dataset.features,
    })
    expect(Object.entries(rows[0])).toEqual([
      [name, 7],
      ['b', 1n],
      ['x', Tensor.from('float32', [7])],
    ])
  }
  expect(() => parseConfig({ version: 1, dataset: { path: 'a', types: { [name]: 'int9' } } })).toThrow(`types.${name}`)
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
  [{ classes: ['dog'] }, /no column is a label/],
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
