import { symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { open, samplesOf, selfNamed } from '../../formats/testing/datasets.js'
import { listFiles } from './list.js'
import { sortByCodePoint } from './order.js'
import { expandBraces, Glob } from './patterns.js'

describe('brace patterns', () => {
  it.each([
    ['s-{008..010}.tar', ['s-008.tar', 's-009.tar', 's-010.tar']],
    ['{9..11}', ['9', '10', '11']],
    ['{2..0}', ['2', '1', '0']],
    ['{b,a}{0..1}', ['b0', 'b1', 'a0', 'a1']],
    ['{a,b{1,2}}x', ['ax', 'b1x', 'b2x']],
    ['{plain}-{1,2}', ['{plain}-1', '{plain}-2']],
    ['{open', ['{open']],
  ])('expands %s', (pattern, paths) => expect(expandBraces(pattern)).toEqual(paths))

  it.each(['{0..99999999999}', '{0..9999}{0..9999}'])('refuses %s', (pattern) => {
    expect(() => expandBraces(pattern)).toThrow(/more than 1,000,000 paths/)
  })

  it('gives paths or a coded error for any pattern', () => {
    const piece = fc.constantFrom(...'{},.*?[]!^-\\/a019()', '..', '**')
    const property = fc.property(fc.string({ unit: piece, maxLength: 14 }), (pattern) => {
      try {
        for (const alternative of expandBraces(pattern))
          expect(new Glob(alternative).matches('a/01')).toBeTypeOf('boolean')
      } catch (error) {
        expect(error).toBeInstanceOf(BatchscopeError)
      }
    })
    fc.assert(property, { seed: 1, numRuns: 2000 })
  })
})

describe('listing', () => {
  const root = scratchFolder(selfNamed('b.csv', 'a1.csv', 'x/a2.csv', 'x/y/a3.csv', 'x-1/a4.txt', '[1]/{a,b}.csv'))
  const keys = (pattern: string) => listFiles(path.join(root, pattern)).keys

  it('orders by folder and then name, by code point', () => {
    expect(keys('')).toEqual(['a1.csv', 'b.csv', '[1]/{a,b}.csv', 'x/a2.csv', 'x-1/a4.txt', 'x/y/a3.csv'])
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
  ])('lists %s', (pattern, expected) => expect(keys(pattern)).toEqual(expected))

  it('names what is missing', () => {
    expect(() => keys('a{1..2}.csv')).toThrow(/Cannot find .*a2\.csv\.\nThe pattern/)
    expect(() => keys('*.tar')).toThrow(/No file matches/)
    expect(() => keys('b.cvs')).toThrow(/Did you mean .*b\.csv\?/)
    expect(() => keys('b.csv/inner')).toThrow(/Cannot find/)
  })

  it('follows links, and ends those that loop', () => {
    const folder = scratchFolder(selfNamed('data/cat/1.jpg', 'elsewhere/2.jpg'))
    const link = (name: string, target: string) => symlinkSync(target, path.join(folder, 'data', name))
    link('dog', '../elsewhere')
    link('cat/up', '..')
    link('cat/above', '../..')
    link('cat/self.jpg', 'self.jpg')
    const { keys, warnings } = listFiles(path.join(folder, 'data'))
    expect(keys).toEqual(['cat/1.jpg', 'dog/2.jpg'])
    expect(warnings).toEqual([
      'Left out 2 links that loop: cat/above, cat/up.',
      'Left out 1 link that leads nowhere: cat/self.jpg.',
    ])
  })

  it('ends when every folder links to every other', () => {
    const names = [...'abcdefghijkl']
    const folder = scratchFolder(selfNamed(...names.map((name) => `${name}/1.jpg`)))
    for (const from of names) for (const to of names) symlinkSync(`../${to}`, path.join(folder, from, to))
    expect(listFiles(folder).keys.length).toBeLessThan(1000)
  })

  it.runIf(process.platform === 'linux')('reads a file whose name is not UTF-8', async () => {
    const folder = scratchFolder()
    writeFileSync(Buffer.concat([Buffer.from(`${folder}/é`), Buffer.of(0xe9), Buffer.from('.jpg')]), 'content')
    expect(await samplesOf(await open(folder))).toEqual([{ image: 'content' }])
  })
})
