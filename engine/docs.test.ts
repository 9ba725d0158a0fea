import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { opSchemas } from './ops/registry.js'
import { samplerSchemas } from './sampling/registry.js'
import { configSchema } from './config/schema.js'
import * as library from './index.js'
import { photoFolder } from './loader/testing/loaders.js'
import { projectRoot, run, scratchFolder } from './testing/environment.js'

const page = (name: string) => readFileSync(path.join(projectRoot, name), 'utf8')
const blocks = (text: string) =>
  [...text.matchAll(/^```(\w+)(?: file=(\S+))?\n([^]*?)^```/gm)].map(([, language, file, code]) => ({
    language,
    file,
    code,
  }))

const api = blocks(page('docs/reference/api.md'))
const folder = scratchFolder({
  'loader.json': blocks(page('docs/reference/config.md'))[0].code,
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

it('links only to files that exist', () => {
  const pages = [
    'README.md',
    ...readdirSync(path.join(projectRoot, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
  ].filter((name) => name.endsWith('.md'))
  const targets = pages.flatMap((name) =>
    [...page(name).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, link]) => path.join(path.dirname(name), link)),
  )
  expect(targets.filter((target) => !existsSync(path.join(projectRoot, target)))).toEqual([])
})
