import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { photo } from '../formats/annotations/testing/fixtures.js'
import { cliPath, scratchFolder } from '../testing/environment.js'

/** Each file costs most of a millisecond, in each thread that loads it. */
const MOST_FILES = 80

/** The libraries that each thread of a command loads, from the main one on, as V8's coverage lists them. */
function librariesLoadedBy(...args: string[]): string[][] {
  const folder = scratchFolder()
  execFileSync(process.execPath, [cliPath, ...args], { env: { ...process.env, NODE_V8_COVERAGE: folder } })
  const threadOf = (name: string): number => Number(/(\d+)\.json$/.exec(name)![1])
  return readdirSync(folder)
    .sort((a, b) => threadOf(a) - threadOf(b))
    .map((name) => {
      const { result } = JSON.parse(readFileSync(path.join(folder, name), 'utf8')) as { result: { url: string }[] }
      const files = result.map(({ url }) => url).filter((url) => url.startsWith('file:'))
      expect(files.length).toBeLessThan(MOST_FILES)
      const isLoaded = (library: string): boolean =>
        files.some(
          (url) => url.includes(`/node_modules/${library}/`) || url.includes(`/libraries/${library.replace('@', '')}.`),
        )
      return Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(isLoaded)
    })
}

it('loads few files, and no library that the work does not use', () => {
  const folder = scratchFolder()
  const [table, config] = ['table.csv', 'loader.json'].map((name) => path.join(folder, name))
  writeFileSync(table, 'x,label\n1,0\n2,1\n')
  writeFileSync(config, JSON.stringify({ version: 1, dataset: { path: table }, workers: 1 }))
  expect(librariesLoadedBy('head', table)).toEqual([
    ['commander', 'fastest-levenshtein'],
    ['@exodus/bytes', 'fastest-levenshtein'],
  ])
  expect(librariesLoadedBy('dump', config, '--out', path.join(folder, 'out'))).toEqual([
    ['@exodus/bytes', 'commander', 'fastest-levenshtein', 'fflate', 'zod'],
    // The table's index is in the cache by now.
    ['fastest-levenshtein'],
    ['fastest-levenshtein'],
  ])
})

it('loads no text decoder for a dataset with no text', () => {
  const folder = scratchFolder({ 'cat/a.png': photo(), 'dog/b.png': photo() })
  expect(librariesLoadedBy('inspect', folder).flat()).not.toContain('@exodus/bytes')
})
