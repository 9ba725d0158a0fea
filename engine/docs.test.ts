import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { opSchemas } from './ops/schemas.js'
import { samplerSchemas } from './sampling/registry.js'
import { configSchema } from './config/schema.js'
import * as library from './index.js'
import { photoFolder } from './loader/testing/loaders.js'
import { codeBlocks, page } from './testing/docs.js'
import { projectRoot, run, scratchFolder } from './testing/environment.js'

const api = codeBlocks('docs/reference/api.md')
const folder = scratchFolder({
  'loader.json': codeBlocks('docs/reference/config.md')[0].code,
  ...Object.fromEntries(api.filter(({ file }) => file).map(({ file, code }) => [file, code])),
})
renameSync(photoFolder(12), path.join(folder, 'photos'))
mkdirSync(path.join(folder, 'node_modules'))
symlinkSync(projectRoot, path.join(folder, 'node_modules/batchscope'), 'junction')
symlinkSync(
  path.join(projectRoot, 'node_modules/@tensorflow'),
  path.join(folder, 'node_modules/@tensorflow'),
  'junction',
)

it.for(api.filter(({ file }) => !file))('API example %# prints what it says', ({ code }) => {
  writeFileSync(path.join(folder, 'example.mjs'), code)
  const { status, stdout, stderr } = run(process.execPath, ['example.mjs'], { cwd: folder })
  expect(status, stderr).toBe(0)
  expect(stdout.trimEnd().split('\n')).toEqual([...code.matchAll(/\/\/ → (.*)/g)].map(([, line]) => line))
})

it('documents every export, config key, op and sampler', () => {
  expect(Object.keys(library).filter((name) => !page('docs/reference/api.md').includes(name))).toEqual([])
  const keys = Object.keys({ ...configSchema.shape, ...opSchemas, ...samplerSchemas })
  expect(
    keys.filter(
      (key) =>
        !new RegExp(`[\`"]${key.replace('$', '\\$')}[\`".]`).test(
          page('docs/reference/config.md') + page('docs/reference/ops.md'),
        ),
    ),
  ).toEqual([])
})

const pages = ['README.md', 'CHANGELOG.md']
  .concat(
    readdirSync(path.join(projectRoot, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
  )
  .filter((name) => name.endsWith('.md'))

it('links only to files and headings that exist', () => {
  const anchors = (name: string) =>
    [...page(name).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = pages.flatMap((name) =>
    [...page(name).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(name), file) : name
      const sound = existsSync(path.join(projectRoot, target)) && (!anchor || anchors(target).includes(anchor))
      return sound ? [] : `${name}: ${link}`
    }),
  )
  expect(broken).toEqual([])
})
