import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { readConfigFile } from '../config/file.js'
import { parseConfig } from '../config/parse.js'
import { openSource } from '../formats/open.js'
import { encodePng } from '../media/testing/png.js'
import { pytestCases } from '../python/testing/pytest.js'
import { cliPath, projectRoot, python, run, runCli, runPython, scratchFolder } from '../testing/environment.js'
import { buildExport } from './build.js'
import { saveExport } from './save.js'
import { EXPORT_TARGETS, type ExportOptions } from './types.js'

const picture = encodePng({ width: 2, height: 2, channels: 3, pixels: new Uint8Array(12).fill(9) })

function project(settings: object = {}, data = 'data') {
  return scratchFolder({
    [`${data}/train/cat/1.png`]: picture,
    [`${data}/train/dog/2.png`]: picture,
    [`${data}/val/dog/3.png`]: picture,
    'config.json': JSON.stringify({ version: 1, dataset: { path: data }, workers: 0, ...settings }),
  })
}

async function build(file: string, options: ExportOptions) {
  const config = await readConfigFile(file)
  return buildExport(config, await openSource(config.dataset), options)
}

async function exportTo(folder: string, target: ExportOptions['target']) {
  const out = path.join(folder, 'out')
  await saveExport(await build(path.join(folder, 'config.json'), { target, folder: out }), out)
  return out
}

describe('loader.json', () => {
  test('holds every value and the classes, and exports again unchanged', async () => {
    const out = await exportTo(project(), 'node')
    const text = readFileSync(path.join(out, 'loader.json'), 'utf8')
    const written = JSON.parse(text)
    expect(written).toEqual(parseConfig(written))
    expect(written.dataset).toEqual({
      path: '../data',
      split: 'train',
      fields: ['image', 'label'],
      exclude: [],
      classes: ['cat', 'dog'],
    })
    const [, again] = await build(path.join(out, 'loader.json'), { target: 'node', folder: out })
    expect(again.text).toBe(text)
  })

  test('names a dataset absolutely when it is far away, or the folder is reached by a link', async () => {
    const folder = project()
    symlinkSync(scratchFolder(), path.join(folder, 'link'))
    for (const out of [path.join(folder, 'a/b/c'), path.join(folder, 'link'), undefined]) {
      const [, { text }] = await build(path.join(folder, 'config.json'), { target: 'node', folder: out })
      expect(JSON.parse(text).dataset.path).toBe(path.join(folder, 'data'))
    }
  })
})

describe('batchscope export', () => {
  test('overwrites only with --force, and lets a second target join the first', () => {
    const cwd = project()
    // A launcher's variables must not get in the way of exporting.
    const env = { ...process.env, RANK: '2', WORLD_SIZE: '3' }
    const exportAs = (...flags: string[]) => runCli(['export', 'config.json', '--out', 'out', ...flags], { cwd, env })
    const read = (name: string) => readFileSync(path.join(cwd, 'out', name), 'utf8')
    expect(exportAs('--to', 'node').stdout).toBe('out/loader.mjs\nout/loader.json\n')
    expect(exportAs('--to', 'pytorch').status).toBe(0)
    writeFileSync(path.join(cwd, 'out/loader.mjs'), 'mine')
    const refused = exportAs('--to', 'node', '--split', 'val')
    expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('--force')])
    expect([read('loader.mjs'), JSON.parse(read('loader.json')).dataset.split]).toEqual(['mine', 'train'])
    expect(exportAs('--to', 'node', '--split', 'val', '--force').status).toBe(0)
    expect(read('loader.mjs')).toContain('DEFAULT_SPLIT = "val"')
    expect(readdirSync(path.join(cwd, 'out')).sort().join(' ')).toBe(
      'batchscope contents.json loader.json loader.mjs loader.py',
    )
  })

  test.skipIf(!python)('asks on a terminal before it overwrites', () => {
    const cwd = project()
    writeFileSync(path.join(cwd, 'loader.mjs'), 'mine')
    const onTerminal = `
import os, pty, subprocess, sys
ours, theirs = pty.openpty()
child = subprocess.Popen(sys.argv[2:], stdin=theirs, stdout=theirs, stderr=theirs)
os.close(theirs)
shown = b""
while b"[y/N]" not in shown:
    shown += os.read(ours, 1024)
os.write(ours, sys.argv[1].encode() + b"\\r")
print(child.wait())`
    const command = [process.execPath, cliPath, 'export', 'config.json', '--to', 'node', '--out', '.']
    const answer = (text: string) => [
      runPython(onTerminal, [text, ...command], { cwd }),
      readFileSync(path.join(cwd, 'loader.mjs'), 'utf8'),
    ]
    expect(answer('')).toEqual(['2\n', 'mine'])
    expect(answer('y')).toEqual(['0\n', expect.stringContaining('makeLoader')])
  })

  test('never writes inside the dataset, even through a link', () => {
    const cwd = project()
    symlinkSync('data/train', path.join(cwd, 'link'))
    for (const out of ['data', 'link/new']) {
      const { status, stderr } = runCli(['export', 'config.json', '--to', 'node', '--out', out, '--force'], { cwd })
      expect([status, stderr]).toEqual([2, expect.stringContaining('inside the dataset')])
    }
    expect(readdirSync(path.join(cwd, 'data'), { recursive: true })).toHaveLength(8)
  })

  test('refuses a config that does not fit its dataset', async () => {
    const folder = project({ transforms: { img: [{ op: 'randomHorizontalFlip' }] } })
    await expect(exportTo(folder, 'node')).rejects.toMatchObject({ code: 'CONFIG_INVALID' })
  })

  test('writes nothing when one of the files cannot be written', async () => {
    const folder = scratchFolder({ 'loader.py': 'mine', batchscope: 'a file' })
    const files = await build(path.join(project(), 'config.json'), { target: 'python', folder })
    await expect(saveExport(files, folder, { overwrite: true })).rejects.toThrow('Choose another folder')
    expect(readdirSync(folder).sort()).toEqual(['batchscope', 'loader.py'])
    expect(readFileSync(path.join(folder, 'loader.py'), 'utf8')).toBe('mine')
  })
})

describe('plain PyTorch', () => {
  test.each([
    ['"module" op on "image"', { transforms: { image: [{ op: 'module', path: 'op.mjs' }] } }],
    ['"module" collator', { splits: { val: { collate: { kind: 'module', path: 'collate.mjs' } } } }],
    ['collate.device "webgpu"', { collate: { device: 'webgpu' } }],
  ])('refuses the %s by name', async (name, settings) => {
    await expect(exportTo(project(settings), 'pytorch')).rejects.toMatchObject({
      code: 'EXPORT_UNSUPPORTED',
      message: expect.stringContaining(name),
    })
  })

  test('carries measured settings, marks the others, and warns of dropped settings and of stray exclusions', async () => {
    const dataset = { path: 'data', exclude: ['val/dog/3.png', 'gone.png'] }
    const splits = { val: { pytorch: { numWorkers: 5, prefetchFactor: 7 } } }
    const folder = project({ workers: 2, prefetch: 5, cache: 'decoded', timeoutMs: 5000, splits, dataset })
    const warnings: string[] = []
    const onWarning = (message: string) => void warnings.push(message)
    const [{ text }] = await build(path.join(folder, 'config.json'), { target: 'pytorch', onWarning })
    expect(text).toMatch(/# These two are not measured on PyTorch.*\s+num_workers=2,\s+prefetch_factor=3,/)
    expect(text).toMatch(/# As "pytorch" in the config sets them.*\s+num_workers=5,\s+prefetch_factor=7,/)
    expect(warnings).toEqual([
      expect.stringMatching(/sample: gone.png\./),
      expect.stringContaining('cache "decoded"'),
      expect.stringContaining('timeoutMs 5000'),
    ])
  })

  test.each([
    ['Cannot pad uint8 values with -1', { collate: { kind: 'pad', padValue: -1 } }],
    ['Cannot pad uint8 values with 300', { transforms: { image: [{ op: 'padOrTrim', length: 9, value: 300 }] } }],
    [
      'Cannot fill uint8 pixels with 300',
      { transforms: { image: [{ op: 'randomCrop', size: 2, padding: 1, fill: 300 }] } },
    ],
    ['without replacement', { sampler: { kind: 'weighted', weights: 'label', replacement: false } }],
  ])('refuses what the engine would, and torch would let pass: %s', async (message, settings) => {
    await expect(exportTo(project(settings), 'pytorch')).rejects.toThrow(message)
  })
})

test.each(EXPORT_TARGETS)('%s refuses an override for a split that does not exist', async (target) => {
  await expect(exportTo(project({ splits: { dev: { batchSize: 1 } } }), target)).rejects.toThrow('"splits.dev"')
})

test.each([
  ['node', /\/\/ "val" is for evaluation.*\n.*"kind": "sequential"[^]*"op": "centerCrop"/],
  ['python', /# "val" is for evaluation.*\n.*"kind": "sequential"[^]*"op": "centerCrop"/],
  ['pytorch', /# For evaluation.*sampler, transforms.\s+"val":[^]*CenterCrop[^]*orders.sequential/],
] as const)('%s shows what is derived for evaluation, also when that split is the default', async (target, shown) => {
  const folder = project({
    sampler: { kind: 'shuffle' },
    transforms: { image: [{ op: 'randomResizedCrop', size: 2 }] },
  })
  const [script, config] = await build(path.join(folder, 'config.json'), { target, split: 'val' })
  expect(script.text).toMatch(shown)
  expect(script.text).toMatch(/default_split ?= ?"val"/i)
  expect(JSON.parse(config.text).dataset.split).toBe('train')
})

test('the Node script warns of the dataset and of each skipped sample', async () => {
  const folder = project({ onError: 'skip', dataset: { path: 'data', exclude: ['gone.png'] } })
  writeFileSync(path.join(folder, 'data/train/cat/0.png'), picture.subarray(0, 40))
  const { stderr } = run(process.execPath, [path.join(await exportTo(folder, 'node'), 'loader.mjs')])
  expect(stderr).toMatch(/^Warning: .*gone\.png[^]*^Warning: Skipped train\/cat\/0\.png/m)
})

test.skipIf(!python)('an AppImage records itself and not its mount, and serves its Python export', () => {
  const cwd = project()
  const APPIMAGE = path.join(cwd, 'Batchscope.AppImage')
  for (const target of ['node', 'python']) {
    const env = { ...process.env, APPIMAGE, APPDIR: path.dirname(projectRoot) }
    expect(runCli(['export', 'config.json', '--to', target, '--out', 'out'], { cwd, env }).status).toBe(0)
  }
  for (const name of ['loader.mjs', 'loader.py']) {
    expect(readFileSync(path.join(cwd, 'out', name), 'utf8')).not.toContain(`"${projectRoot}`)
  }
  const elsewhere = scratchFolder({ 'torch.py': 'raise ImportError' })
  symlinkSync(projectRoot, path.join(elsewhere, path.basename(projectRoot)))
  writeFileSync(APPIMAGE, `#!/bin/sh\nAPPDIR='${elsewhere}' exec '${process.execPath}' "$@"\n`, { mode: 0o755 })
  const { stdout, stderr } = run(python, ['out/loader.py'], { cwd, env: { PATH: '', PYTHONPATH: elsewhere } })
  expect(stdout, stderr).toMatch(/^0 {.*'image': \(2, 3, 2, 2\)/)
})

describe.for([
  { target: 'node', program: process.execPath, script: 'loader.mjs', batch: /^epoch 0 batch 0: image uint8 \[2, 3/ },
  { target: 'python', program: python, script: 'loader.py', batch: /^0 {.*'image': \(2, 3, 2, 2\)/ },
] as const)('the $target script', ({ target, program, script, batch }) => {
  // Importing torch would only slow these down.
  const withoutTorch = () => ({ PYTHONPATH: scratchFolder({ 'torch.py': 'raise ImportError' }) })
  const runIn = (out: string, env: object = {}) =>
    run(program, [path.join(out, script)], { cwd: scratchFolder(), env: { ...process.env, ...withoutTorch(), ...env } })

  test.skipIf(!program)('runs from any folder, and follows a dataset that moved', async () => {
    const folder = project({}, 'it\'s "$&" `data`')
    const out = await exportTo(folder, target)
    expect(runIn(out).stdout).toMatch(batch)
    renameSync(path.join(folder, 'it\'s "$&" `data`'), path.join(folder, 'moved'))
    expect(runIn(out)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Cannot find .*data/) })
    expect(runIn(out, { BATCHSCOPE_DATASET: path.join(folder, 'moved') }).stdout).toMatch(batch)
  })

  test.skipIf(!program)('on another machine, finds the engine or says how to install it', async () => {
    const folder = project()
    const out = await exportTo(folder, target)
    const file = path.join(out, script)
    writeFileSync(file, readFileSync(file, 'utf8').replace(JSON.stringify(projectRoot), '"/gone"'))
    const bare = { PATH: '' }
    expect(runIn(out, bare)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^Cannot find.*\n.*npm install/),
    })
    expect(runIn(out, { BATCHSCOPE_ENGINE: folder }).stderr).toContain(folder)
    expect(runIn(out, { ...bare, BATCHSCOPE_ENGINE: projectRoot }).stdout).toMatch(batch)
    const installed = path.join(folder, 'node_modules/batchscope')
    mkdirSync(installed, { recursive: true })
    cpSync(path.join(projectRoot, 'package.json'), path.join(installed, 'package.json'))
    symlinkSync(path.join(projectRoot, 'dist'), path.join(installed, 'dist'))
    expect(runIn(out, bare).stdout).toMatch(batch)
  })
})

describe.skipIf(!python)('the Python package beside a script', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/package_cases.py'))
})
