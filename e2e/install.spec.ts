import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { projectRoot, python, scratchFolder } from '../engine/testing/environment.js'
import { expect, test } from './support/app.js'
import { contentsOf } from './support/datasets.js'
import { firstBatchInApp, freshClone, projectWith, shell } from './support/installed.js'

const SCRIPT = `
import { openLoader, type Batch } from 'batchscope'

const loader = await openLoader(process.argv[2])
const batches: Batch[] = []
for await (const batch of loader) batches.push(batch)
await loader.close()
const indices: BigInt64Array = batches[0].__index__.data
console.log(indices.join())
`
const TWO_RANKS = `
import torch, torch.distributed as ranks
from exported.loader import make_loader

ranks.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(3, 2))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
with make_loader() as loader:
    for batch in loader:
        torch.nn.functional.cross_entropy(model(batch["image"].float().mean((2, 3))), batch["label"]).backward()
        optimizer.step()
        with open(f"rank-{ranks.get_rank()}.txt", "a") as log:
            print(batch["__index__"].tolist(), file=log)
ranks.destroy_process_group()
`
/** Most are loaded only when used, so the run itself would not miss a file that the wheel left out. */
const EVERY_DEPENDENCY = `
const { dependencies: { electron, ...bundled } } = JSON.parse(process.getBuiltinModule('node:fs').readFileSync('package.json'))
const entries = { '@exodus/bytes': '@exodus/bytes/encoding.js' }
for (const name in bundled) await import(entries[name] ?? name)
`
const FIRST_BATCH = { indices: [0, 1, 2], status: 0 }
const { DISPLAY, WAYLAND_DISPLAY, ELECTRON_OVERRIDE_DIST_PATH, ...headless } = process.env

let data: string
let config: string
let clone: string
let fromTarball: string

test.describe.configure({ mode: 'serial', timeout: 900_000 })
test.skip(process.platform !== 'linux', 'These tests start the Linux app.')

test.beforeAll(async () => {
  // A JPEG and a PNG between them need every native module, and the resize needs the WebAssembly kernel.
  const { Transformer } = await import('@napi-rs/image')
  const picture = () => Transformer.fromRgbaPixels(Buffer.alloc(24 * 16 * 4, 200), 24, 16)
  const settings = { version: 1, dataset: { path: 'photos' }, transforms: { image: [{ op: 'resize', size: 8 }] } }
  data = scratchFolder({
    'photos/a/0.jpg': picture().jpegSync(),
    'photos/a/1.png': picture().pngSync(),
    'photos/b/2.webp': picture().webpSync(),
    'loader.json': JSON.stringify(settings),
    'webgpu.json': JSON.stringify({ ...settings, collate: { device: 'webgpu' } }),
  })
  config = path.join(data, 'loader.json')
  clone = await freshClone()
})

async function expectWorkingCli(folder: string, ...cli: string[]) {
  const report = JSON.parse(await shell(folder, [...cli, 'run', config, '--json'], headless))
  expect(report.epochs).toMatchObject([{ samples: 3, batches: 1 }])
  await shell(folder, [...cli, 'export', config, '--to', 'python', '--out', 'exported'], headless)
  expect(readdirSync(path.join(folder, 'exported'))).toContain('loader.py')
}

test('npm start sets up a fresh clone, and opens a path from where it was typed', async () => {
  expect(await firstBatchInApp(data, ['npm', 'start', '--prefix', clone, '--', 'loader.json'])).toEqual(FIRST_BATCH)
})

test('the tarball gives a CLI, a typed library and the app', async () => {
  const folder = scratchFolder()
  await shell(clone, ['npm', 'pack', '--pack-destination', folder])
  const project = (fromTarball = await projectWith(path.join(folder, readdirSync(folder)[0])))
  const cli = path.join(project, 'node_modules/.bin/batchscope')
  await expectWorkingCli(project, cli)

  writeFileSync(path.join(project, 'train.ts'), SCRIPT)
  const compiler = path.join(projectRoot, 'node_modules/typescript-native/bin/tsc')
  await shell(project, [process.execPath, compiler, '--strict', '--module', 'nodenext', '--types', 'node', 'train.ts'])
  expect(await shell(project, [process.execPath, 'train.js', config], headless)).toBe('0,1,2\n')
  expect(existsSync(path.join(project, 'node_modules/electron/dist'))).toBe(false)

  const withoutDawn = shell(project, [cli, 'run', path.join(data, 'webgpu.json')], headless)
  await expect(withoutDawn).rejects.toThrow('Run "npm install webgpu"')

  expect(await firstBatchInApp(data, [cli, 'loader.json'])).toEqual(FIRST_BATCH)
})

test('the packaged app loads a batch, and plain Node can run its engine', async () => {
  await shell(clone, ['npm', 'run', 'package'])
  const moved = scratchFolder()
  await shell(clone, ['mv', 'release/linux-unpacked', moved])
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const command = [path.join(moved, 'linux-unpacked/batchscope'), ...sandbox, 'loader.json']
  expect(await firstBatchInApp(data, command)).toEqual(FIRST_BATCH)
  if (process.env.BATCHSCOPE_NO_SKIP)
    expect(await firstBatchInApp(data, command.with(-1, 'webgpu.json'))).toEqual(FIRST_BATCH)

  const notices = readFileSync(path.join(moved, 'linux-unpacked/resources/app/NOTICES'), 'utf8')
  for (const part of ['recharts', 'SIL OPEN FONT LICENSE', 'GNU LESSER']) expect(notices).toContain(part)

  const asNode = { ...headless, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '--title=heeded' }
  const tokenizers = JSON.stringify(path.join(moved, 'linux-unpacked/resources/app/node_modules/tokenizers'))
  const facts = `[process.title === 'heeded', typeof require(${tokenizers}).Tokenizer].join()`
  expect(await shell(moved, [command[0], '--print', facts], asNode)).toBe('false,function\n')

  await expectWorkingCli(
    moved,
    process.execPath,
    path.join(moved, 'linux-unpacked/resources/app/dist/engine/cli/main.js'),
  )
})

test('the wheel gives the command, and trains on two ranks with no Node', async () => {
  test.skip(!python)
  const folder = scratchFolder({ 'train.py': TWO_RANKS })
  await shell(clone, ['npm', 'run', 'wheel', '--', '--out', folder])
  const wheel = readdirSync(folder).find((name) => /-py3-none-manylinux_2_\d+_\w+\.whl$/.test(name))!
  // Only torch and NumPy come from the Python that the tests were given.
  await shell(folder, [python, '-m', 'venv', '--without-pip', '--system-site-packages', 'env'])
  const clean = { PATH: path.join(folder, 'env/bin'), HOME: folder, OMP_NUM_THREADS: '1', GLOO_SOCKET_IFNAME: 'lo' }
  await shell(folder, ['python', '-m', 'pip', 'install', '--no-index', '--no-compile', wheel], clean)
  await expect(shell(folder, ['batchscope'], { ...clean, DISPLAY: ':0' })).rejects.toThrow('and not the app')
  const locate = 'import batchscope_engine; print(batchscope_engine.__path__[0], end="")'
  const engine = await shell(folder, ['python', '-c', locate], clean)
  await shell(engine, [path.join(engine, 'node'), '--input-type=module', '--eval', EVERY_DEPENDENCY], clean)

  const notices = readFileSync(path.join(engine, `../${wheel.split('-py3')[0]}.dist-info/licenses/NOTICES`), 'utf8')
  expect(notices).toMatch(/==== LGPL-2.1-only\s+GNU LESSER/)
  expect(notices).not.toMatch(/^==== .*\s+==== /m)

  await shell(folder, ['batchscope', 'export', config, '--to', 'python', '--out', 'exported'], clean)
  const loopback = ['--rdzv-backend', 'c10d', '--rdzv-endpoint', '127.0.0.1:0', '--local-addr', '127.0.0.1']
  await shell(
    folder,
    ['python', '-m', 'torch.distributed.run', '--nproc-per-node', '2', ...loopback, 'train.py'],
    clean,
  )
  const seen = [0, 1].map((rank) => readFileSync(path.join(folder, `rank-${rank}.txt`), 'utf8'))
  expect(seen).toEqual(['[0, 2]\n', '[1, 0]\n'])
})

test('a git URL gives the same', async () => {
  const project = await projectWith(`git+${pathToFileURL(clone).href}`)
  const installed = (folder: string) => contentsOf(path.join(folder, 'node_modules/batchscope'))
  expect(installed(project)).toEqual(installed(fromTarball))
  await expectWorkingCli(project, path.join(project, 'node_modules/.bin/batchscope'))
})
