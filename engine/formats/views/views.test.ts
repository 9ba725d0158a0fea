import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import type { DatasetConfig } from '../../dataset/options.js'
import { followExclusions, pinExclusions } from '../../sampling/exclusions.js'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, keysOf, lengthsOf, open, samplesOf, selfNamed } from '../testing/datasets.js'

const holdout = { splits: { val: 0.2 }, seed: 0 }
const range = (count: number) => Array.from({ length: count }, (_, at) => at)
const photos = (count: number) => range(count).map((at) => `${at % 3 ? 'cat' : 'dog'}/${at}.jpg`)
const rows = range(60).map((at) => `r${at},${'ab'[Number(at % 4 === 0)]},p${at % 15},${(at % 5) + 1}`)

function table(lines: string[], options: Partial<DatasetConfig>, header = 'id,label,patient,fold') {
  return open(path.join(scratchFolder({ 'data.csv': [header, ...lines].join('\n') }), 'data.csv'), options)
}

async function column(opening: ReturnType<typeof open>, split: string, name: string) {
  return (await samplesOf(await opening, split)).map((sample) => sample[name])
}

describe('holdout', () => {
  test('carves the same files out of a folder in every release, and few others once more are added', async () => {
    const root = scratchFolder(selfNamed(...photos(30)))
    const source = await open(root, { holdout })
    const val = await keysOf(source, 'val')
    expect(val).toMatchInlineSnapshot(`
      [
        "cat/1.jpg",
        "cat/10.jpg",
        "cat/19.jpg",
        "cat/4.jpg",
        "dog/15.jpg",
        "dog/3.jpg",
      ]
    `)
    expect([...val, ...(await keysOf(source, 'train'))].sort()).toEqual(photos(30).sort())
    expect(await keysOf(await open(root, { holdout, exclude: val.slice(0, 2), fields: ['image'] }), 'val')).toEqual(val)
    expect(await keysOf(await open(root, { holdout: { ...holdout, seed: 1 } }), 'val')).not.toEqual(val)
    const grown = await keysOf(await open(scratchFolder(selfNamed(...photos(32))), { holdout }), 'val')
    expect(val.filter((key) => !grown.includes(key)).length).toBeLessThanOrEqual(2)
  })

  test('follows rows that are sorted again, or given other types', async () => {
    const val = await column(table(rows, { holdout }), 'val', 'id')
    expect(await column(table(rows.toReversed(), { holdout, types: { label: 'label' } }), 'val', 'id')).toEqual(
      val.toReversed(),
    )
    expect((await column(table(rows, { holdout }), 'val', 'label')).sort().join('')).toBe('aaaaaaaaabbb')
  })

  test('follows the rows of a table that names its images', async () => {
    const valOf = (lines: string[]) => {
      const images = selfNamed(...range(60).map((at) => `r${at}.jpg`))
      const root = scratchFolder({ ...images, 'data.csv': ['id,label,patient,fold', ...lines].join('\n') })
      return column(open(path.join(root, 'data.csv'), { media: { image: '{id}.jpg' }, holdout }), 'val', 'image')
    }
    const val = (await column(table(rows, { holdout }), 'val', 'id')).map((id) => `${String(id)}.jpg`)
    expect(await valOf(rows.toReversed())).toEqual(val.toReversed())
  })

  test('remembers a large division only for the same data and settings', async () => {
    const large = range(6000).map((at) => `r${at},${at % 2},p${at % 100},1`)
    const file = path.join((await table(large, { holdout })).root, 'data.csv')
    const valOf = async (changes = {}) => keysOf(await open(file, { holdout: { ...holdout, ...changes } }), 'val')
    const first = await valOf()
    expect(first).toEqual(await keysOf(await table(large, { holdout }), 'val'))
    expect(await valOf({ seed: 1 })).not.toEqual(first)
    writeFileSync(file, ['id,label,patient,fold', ...large.toReversed()].join('\n'))
    expect(await valOf()).not.toEqual(first)
  })

  test('keeps a group on one side', async () => {
    const source = table(rows, { holdout: { ...holdout, splits: { val: 0.2, test: 0.2 }, group: 'patient' } })
    expect(lengthsOf(await source)).toEqual({ train: 36, val: 12, test: 12 })
    const sides = await Promise.all(['train', 'val', 'test'].map((split) => column(source, split, 'patient')))
    expect(sides.flatMap((side) => [...new Set(side)])).toHaveLength(15)
  })

  test('leaves an exclusion with its own copy of a repeated row', async () => {
    const copies = range(10).map(() => 'same,a,p,1')
    const pinned = await pinExclusions({ exclude: ['data.csv#0', 'data.csv#9'] }, await table(copies, {}))
    const divided = await table(copies, { holdout: { ...holdout, splits: { val: 0.5 } } })
    expect((await followExclusions(pinned, divided)).keys).toEqual(pinned.exclude)
  })

  test.each([
    [{ stratify: 'lable' }, /"dataset.holdout.stratify" names "lable".*\n.*"label"/],
    [{ stratify: 'id' }, /would have no samples.*60 values of "id".\nSet "stratify" to false/],
    [{ group: 'label', stratify: 'label' }, /would have no samples.*2 groups/],
    [{ splits: { train: 0.1 } }, /would make "train", which the dataset has already/],
  ])('refuses %j', async (changes, message) => {
    expect(await failureOf(table(rows, { holdout: { ...holdout, ...changes } }))).toMatch(message)
  })
})

describe('splitBy', () => {
  test('takes folds, and holdout then divides the rest', async () => {
    const source = table(rows, { splitBy: { field: 'fold', splits: { test: [4, '5'] } }, holdout })
    expect(lengthsOf(await source)).toEqual({ train: 29, val: 7, test: 24 })
    expect(new Set(await column(source, 'test', 'fold'))).toEqual(new Set([4, 5]))
  })

  test('names splits after the values', async () => {
    const source = await table(['1,Test', '2,Training', '3,extra', '4,train'], { splitBy: { field: 'use' } }, 'id,use')
    expect(lengthsOf(source)).toEqual({ train: 2, test: 1, extra: 1 })
    expect(await keysOf(source, 'train')).toEqual(['data.csv#1', 'data.csv#3'])
  })

  test.each([
    [undefined, /cannot name splits after "fold".*\n.*\{"val":\["5"\]\}/],
    [{ val: 6 }, /lists "6", which "fold" never holds/],
    [{ val: 1, test: [1] }, /as "val" does/],
    [{ train: [1, 2, 3], val: 4 }, /gives no split to "5"/],
  ])('refuses %j', async (splits, message) => {
    expect(await failureOf(table(rows, { splitBy: { field: 'fold', splits } }))).toMatch(message)
  })
})
