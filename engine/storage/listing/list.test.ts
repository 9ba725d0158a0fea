import {
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statfsSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { open, samplesOf, selfNamed } from '../../formats/testing/datasets.js'
import { listFiles } from './list.js'
import { sortByCodePoint } from './order.js'
import { compileGlob, expandBraces } from './patterns.js'

describe('brace patterns', () => {
  it.each([
    ['s-{008..010}.tar', ['s-008.tar', 's-009.tar', 's-010.tar']],
    ['{9..11}', ['9', '10', '11']],
    ['{2..0}', ['2', '1', '0']],
    ['{b,a}{0..1}', ['b0', 'b1', 'a0', 'a1']],
    ['{a,b{1,2}}x', ['ax', 'b1x', 'b2x']],
    ['{plain}-{1,2}', ['{plain}-1', '{plain}-2']],
    ['it\'s "(${a,b})" \\[{1,2}]', ['a1', 'a2', 'b1', 'b2'].map(([a, b]) => `it's "($${a})" \\[${b}]`)],
    ['{open', ['{open']],
  ])('expands %s', (pattern, paths) => expect(expandBraces(pattern)).toEqual(paths))

  it.each(['{0..99999999999}', '{99999999999..0}', '{0..9999}{0..9999}', '{a,b}'.repeat(30)])(
    'refuses %s',
    (pattern) => {
      expect(() => expandBraces(pattern)).toThrow(/more than 1,000,000 paths/)
    },
  )

  it('gives paths or a coded error for any pattern', () => {
    const piece = fc.constantFrom(...'{},.*?[]!^-\\/a019()', '..', '**')
    const property = fc.property(fc.string({ unit: piece, maxLength: 14 }), (pattern) => {
      try {
        for (const alternative of expandBraces(pattern))
          expect(compileGlob(alternative).matches('a/01')).toBeTypeOf('boolean')
      } catch (error) {
        expect(error).toBeInstanceOf(BatchscopeError)
      }
    })
    fc.assert(property, { seed: 1, numRuns: 500 })
  })
})

describe('listing', () => {
  const root = scratchFolder(selfNamed('b.csv', 'a1.csv', 'x/a2.csv', 'x/y/a3.csv', 'x-1/a4.txt', '[1]/{a,b}.csv'))
  const keys = async (pattern: string, from = root) => (await listFiles(path.join(from, pattern))).keys

  it('orders by folder and then name, by code point', async () => {
    expect(await keys('')).toEqual(['a1.csv', 'b.csv', '[1]/{a,b}.csv', 'x/a2.csv', 'x-1/a4.txt', 'x/y/a3.csv'])
    expect(sortByCodePoint(['😀', '\uff5e', 'a', 'Z'])).toEqual(['Z', 'a', '\uff5e', '😀'])
  })

  it.each([
    ['*.csv', ['a1.csv', 'b.csv']],
    ['**/a?.csv', ['a1.csv', 'x/a2.csv', 'x/y/a3.csv']],
    ['x*/a[!2].*', ['x-1/a4.txt']],
    ['x/*', ['a2.csv', 'y/a3.csv']],
    ['{b,a1,b}.csv', ['b.csv', 'a1.csv']],
    ['[1]/*.csv', ['{a,b}.csv']],
    ['[1]/{a,b}.csv', ['{a,b}.csv']],
  ])('lists %s', async (pattern, expected) => expect(await keys(pattern)).toEqual(expected))

  it.each(['a(1)', 'a+b', '!a', 'a|b', '@(a)', '"a"', '^a$', '.a', 'a\nb', '{a}', 'é a', 'a\\\\'])(
    'takes %j in a glob as part of a name',
    async (name) => {
      const folder = scratchFolder(selfNamed(`${name}-1.csv`, 'a-1.csv', 'a1-1.csv', 'b-1.csv'))
      expect(await keys(`${name}-*.csv`, folder)).toEqual([`${name}-1.csv`])
    },
  )

  it('names what is missing', async () => {
    await expect(keys('a{1..2}.csv')).rejects.toThrow(/Cannot find .*a2\.csv\.\nThe pattern/)
    await expect(keys('*.tar')).rejects.toThrow(/No file matches/)
    await expect(keys('[9-0].csv')).rejects.toThrow(/from low to high/)
    await expect(keys('b.cvs')).rejects.toThrow(/Did you mean .*b\.csv\?/)
    await expect(keys('b.csv/inner')).rejects.toThrow(/Cannot find/)
  })

  it('follows links, and ends those that loop', async () => {
    const folder = scratchFolder(selfNamed('data/cat/1.jpg', 'elsewhere/2.jpg'))
    const link = (name: string, target: string) => symlinkSync(target, path.join(folder, 'data', name))
    link('dog', '../elsewhere')
    link('cat/up', '..')
    link('cat/above', '../..')
    link('cat/self.jpg', 'self.jpg')
    const { keys, warnings } = await listFiles(path.join(folder, 'data'))
    expect(keys).toEqual(['cat/1.jpg', 'dog/2.jpg'])
    expect(warnings).toEqual(['Left out 3 links that loop: cat/above, cat/self.jpg, cat/up.'])
  })

  it('ends when every folder links to every other', async () => {
    const names = [...'abcdefghijkl']
    const folder = scratchFolder(selfNamed(...names.map((name) => `${name}/1.jpg`)))
    for (const from of names) for (const to of names) symlinkSync(`../${to}`, path.join(folder, from, to))
    expect((await listFiles(folder)).keys.length).toBeLessThan(1000)
  })

  it.runIf(process.platform === 'linux')(
    'refuses data whose name is not UTF-8, and passes over other such files',
    async () => {
      const folder = scratchFolder(selfNamed('1.jpg', 'real \ufffd.jpg'))
      const misnamed = (ending: string) =>
        Buffer.concat([Buffer.from(`${folder}/`), Buffer.of(0xe9), Buffer.from(ending)])
      writeFileSync(misnamed('.txt'), '')
      expect(await samplesOf(await open(folder))).toEqual([{ image: '1.jpg' }, { image: 'real \ufffd.jpg' }])
      writeFileSync(misnamed('.jpg'), '')
      for (const location of [folder, `${folder}/*.jpg`]) {
        await expect(open(location)).rejects.toThrow(/not UTF-8: \ufffd\.jpg\.\nRename/)
      }
      mkdirSync(misnamed(''))
      await expect(listFiles(folder)).rejects.toThrow(/not UTF-8: \ufffd\.\n/)
    },
  )

  it('refuses a shard that is a link to nothing, but not one photo', async () => {
    const folder = scratchFolder(selfNamed('photos/1.jpg', 'table/part-0.csv'))
    for (const name of ['photos/2.jpg', 'table/part-1.csv']) symlinkSync('gone', path.join(folder, name))
    expect((await open(path.join(folder, 'photos'))).warnings).toEqual(['Left out 1 link that leads nowhere: 2.jpg.'])
    for (const location of ['table', 'table/*.csv']) {
      await expect(open(path.join(folder, location))).rejects.toThrow(/links that lead nowhere \(part-1\.csv\)/)
    }
  })
})

it('notices every change to a folder that is large enough for its listing to be kept', async () => {
  const [folder, cache, elsewhere] = [scratchFolder(), scratchFolder({ 'indexes/x': '' }), scratchFolder({ a: '' })]
  const at = (name: string) => path.join(folder, name)
  for (let number = 0; number < 1300; number++) linkSync(path.join(elsewhere, 'a'), at(`é${number}`.padEnd(200, 'x')))
  vi.stubEnv('BATCHSCOPE_CACHE', cache)
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000)
  onTestFinished(() => void (vi.unstubAllEnvs() && vi.restoreAllMocks()))
  const listedAfter = async (change: () => void) => {
    change()
    // As rsync and tar leave it.
    utimesSync(folder, 1, 1)
    const { keys } = await listFiles(folder)
    expect((await listFiles(folder)).keys).toEqual(keys)
    return keys.slice(0, -1300)
  }
  expect(await listedAfter(() => writeFileSync(at('a'), ''))).toEqual(['a'])
  if (statfsSync(folder).type === 0xef53) expect(readdirSync(path.join(cache, 'indexes'))).toHaveLength(2)
  expect(await listedAfter(() => renameSync(at('a'), at('b')))).toEqual(['b'])
  expect(await listedAfter(() => symlinkSync(path.join(elsewhere, 'a'), at('c')))).toEqual(['b', 'c'])
  rmSync(path.join(elsewhere, 'a'))
  expect([...(await listFiles(folder)).flawed.keys()]).toEqual(['c'])
})
