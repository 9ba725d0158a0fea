import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { npyFile, tarFile } from '../../formats/testing/builders.js'
import { runCli, scratchFolder } from '../../testing/environment.js'

const picture = (width: number) => Buffer.concat([Buffer.from(`P5 ${width} 1 255\n`), Buffer.alloc(width)])
const config = (dataset: object, rest = {}) => JSON.stringify({ version: 1, dataset, ...rest })

const cwd = scratchFolder({
  'photos/train/cat/1.pgm': picture(2),
  'photos/train/dog/2.pgm': picture(3),
  'photos/train/dog/3.jpg': 'not a photo',
  'photos/val/dog/4.pgm': picture(4),
  'rows.csv': 'id,code,note\n9007199254740993,7,a\n2,8,b\n3,9,c\n',
  'configs/rows.json': config({
    path: '../rows.csv',
    types: { code: 'text' },
    fields: ['code', 'id'],
    exclude: ['rows.csv#1'],
  }),
  'configs/typo.json': config({ path: '../rows.csv', fields: ['cod'] }),
  'configs/module.json': config({ path: 'squares.mjs', format: 'module' }),
  'configs/squares.mjs': 'export default { length: 3, get: (index) => ({ square: index * index }) }',
  'a.tar': await tarFile([
    ['a.small.npy', npyFile([2, 2], [1, 2, 3, 4])],
    ['a.large.npy', npyFile([2, 500], new Uint8Array(1000))],
    ['a.bin', Buffer.of(0, 255)],
    ['a.tag', 'plain'],
  ]),
})
const cli = (...args: string[]) => runCli(args, { cwd })

describe('inspect', () => {
  it('prints one JSON object for the split', () => {
    expect(JSON.parse(cli('inspect', 'photos', '--split', 'val', '--json').stdout)).toEqual({
      format: 'image-folder',
      length: 1,
      splits: { train: 3, val: 1 },
      fields: [
        { name: 'image', kind: 'image', dtype: 'uint8', shape: [3, null, null] },
        { name: 'label', kind: 'label', dtype: 'int64', shape: [] },
      ],
      classes: ['cat', 'dog'],
      warnings: [expect.stringContaining('"val" has no samples of 1 class: cat')],
    })
  })

  it('prints a summary for people, with warnings on stderr', () => {
    const { stdout, stderr } = cli('inspect', path.join(cwd, 'photos'))
    expect(stdout).toMatch(
      /Splits +train 3, val 1\nClasses +2: cat, dog\n\nFields of train \(3 samples\)\n +image +image +uint8 +3×\?×\?/,
    )
    expect(stderr).toMatch(/^Warning: Split "val"/)
  })

  it.each([
    [['fotos'], 1, /Cannot find .*fotos\.\nDid you mean .*photos\?\n$/],
    [['photos', '--split', 'test'], 2, /no split "test"\.\nUse one of: train, val\.\n$/],
    [['configs/typo.json'], 2, /"cod".*\nDid you mean "code"\?\n$/],
  ])('fails on %j', (args, status, message) => {
    expect(cli('inspect', ...args)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) })
  })
})

describe('head', () => {
  it('gives the shape of decoded media, and names a sample that fails', () => {
    expect(cli('head', 'photos', '--start', '1', '-n', '2')).toMatchObject({
      status: 1,
      stdout: '{"image":{"dtype":"uint8","shape":[3,1,3]},"label":1}\n',
      stderr: expect.stringContaining('Cannot decode field "image" of sample 2 (train/dog/3.jpg)'),
    })
  })

  it("applies a config's types, fields and exclusions, and prints int64 as bare digits", () => {
    expect(cli('head', 'configs/rows.json').stdout).toBe('{"code":"7","id":9007199254740993}\n{"code":"9","id":3}\n')
  })

  it('prints small values whole, and large ones by their shape', () => {
    expect(JSON.parse(cli('head', '*.tar').stdout)).toEqual({
      'small.npy': [
        [1, 2],
        [3, 4],
      ],
      'large.npy': { dtype: 'uint8', shape: [2, 500] },
      bin: { dtype: 'bytes', shape: [2], hex: '00ff' },
      tag: { dtype: 'bytes', shape: [5], text: 'plain' },
    })
  })

  it('runs a dataset module only where the config says that it is one', () => {
    expect(cli('head', 'configs/module.json', '--allow-modules', '--start', '2').stdout).toBe('{"square":4}\n')
    expect(cli('head', 'configs/squares.mjs')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('not supported'),
    })
  })

  it('refuses a start past the end', () => {
    expect(cli('head', 'rows.csv', '--start', '3')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('from 0 to 2'),
    })
  })
})
