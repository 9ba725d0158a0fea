import { spawn } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { datasetSchema } from '../dataset/options.js'
import { openSource } from '../formats/open.js'
import { scanHealth } from '../inspect/health/scan.js'
import { cliPath, projectRoot, python, runCli, scratchFolder, warmPython } from '../testing/environment.js'
import { processesRunning } from '../tune/testing/workloads.js'

const PROGRAMS = path.join(projectRoot, 'engine/hosted/testing/programs.py')

/** No main guard, as in a first script. */
const TRAINING = `import time, torch
class Rows(torch.utils.data.Dataset):
    def __len__(self): return 24
    def __getitem__(self, i):
        time.sleep(0.004)
        return torch.ones(2), i
loader = torch.utils.data.DataLoader(Rows(), batch_size=5)
weight = torch.ones(2, requires_grad=True)
for x, _ in loader:
    (x * weight).sum().backward()
torch.save(weight, "checkpoint.pt")
`

it('asks before it runs what a config names, and refuses settings that would not apply', () => {
  const config = { version: 1, dataset: { path: 'a.py:rows' } }
  const cwd = scratchFolder({
    'a.py': 'open("ran", "w")',
    'loader.json': JSON.stringify(config),
    'sized.json': JSON.stringify({ ...config, batchSize: 7 }),
  })
  for (const command of ['head', 'run'])
    expect(runCli([command, 'loader.json'], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--allow-modules'),
    })
  expect(runCli(['run', 'sized.json', '--allow-modules'], { cwd }).stderr).toContain('"batchSize" cannot change')
  expect(runCli(['export', 'loader.json', '--to', 'node', '--out', 'out'], { cwd }).stderr).toContain('own DataLoader')
  expect(existsSync(path.join(cwd, 'ran'))).toBe(false)
})

describe.skipIf(!python)('FILE.py:NAME', { timeout: 180_000 }, () => {
  it('blames an exception, a crash and a hang on their samples, and checks the rest', async () => {
    const closing = new AbortController()
    const options = {
      signal: closing.signal,
      code: { python: warmPython, patienceSeconds: 4, onOutput: () => undefined },
    }
    const source = await openSource(datasetSchema.parse({ path: `${PROGRAMS}:Mixed` }), options)
    expect(source.splits.train.fields).toMatchObject([
      { name: 'pillow', kind: 'image', shape: [3, 24, 32] },
      { name: 'array', kind: 'image', shape: [24, 32, 3] },
      { name: 'mask', kind: 'image', mask: true },
      { name: 'features', kind: 'tensor', dtype: 'bfloat16' },
      { name: 'caption', kind: 'text' },
      { name: 'id', kind: 'number', dtype: 'int64' },
    ])
    const { findings, complete } = await scanHealth(source).finally(() => closing.abort())
    expect(complete).toBe(true)
    expect(findings.map(({ index, message }) => [index, message])).toEqual([
      [3, expect.stringMatching(/^KeyError: 'no such row' \(programs\.py, line \d+\)/)],
      [5, 'Python was ended by SIGSEGV.'],
      [7, 'It hung: no answer in 4 s.'],
      [9, '"features" holds 2 NaN.'],
    ])
  })

  it('finds the samples that default_collate cannot stack', async () => {
    const closing = new AbortController()
    const options = { signal: closing.signal, code: { python: warmPython, onOutput: () => undefined } }
    const source = await openSource(datasetSchema.parse({ path: `${PROGRAMS}:uneven_loader` }), options)
    const { findings } = await scanHealth(source).finally(() => closing.abort())
    expect(findings.map(({ index, message }) => [index, message])).toEqual([
      [0, '"0" has the shape [1, 8, 8], and in other samples it has the shape [3, 8, 8].'],
      [5, '"1.boxes" has the shape [2, 4], and in other samples it has the shape [1, 4].'],
      [7, '"1.boxes" is absent, and other samples have it.'],
    ])
  })

  it('prints a Hugging Face pipeline, and nothing else', () => {
    const { stdout, stderr } = runCli(['head', `${PROGRAMS}:hub_loader`, '-n', '1', '--python', warmPython])
    expect(JSON.parse(stdout)).toEqual({ text: 'a b', label: 0, words: 2 })
    expect(stderr).toContain('importing')
  })

  it('runs the real DataLoader, with spawned workers too', () => {
    const made =
      'def make(): return torch.utils.data.DataLoader(Rows(), 5, num_workers=1, persistent_workers=True, multiprocessing_context="spawn")'
    const cwd = scratchFolder({ 'my train.py': `${TRAINING.split('loader =')[0]}${made}` })
    const { stdout, stderr } = runCli(['run', 'my train.py:make', '--epochs', '2', '--json', '--python', warmPython], {
      cwd,
    })
    expect(stdout, stderr).not.toBe('')
    expect(JSON.parse(stdout)).toMatchObject({ bottleneck: 'read', epochs: Array(2).fill({ samples: 24, batches: 5 }) })
    expect(readdirSync(cwd)).toEqual(['my train.py'])
  })

  it('tunes it and saves the arguments, without letting the script train', () => {
    const cwd = scratchFolder({ 'train.py': TRAINING })
    const flags = ['--workers', '0,2', '--batch-sizes', '8', '--step-ms', '5000', '--out', 'arguments.json', '--json']
    const { stdout, stderr } = runCli(['tune', 'train.py:loader', ...flags, '--python', warmPython], { cwd })
    expect(stderr).toContain('Saved')
    const { trials, paste } = JSON.parse(stdout) as { trials: Record<string, unknown>[]; paste: string }
    expect(trials.map(({ batchSize, workers, persistent }) => [batchSize, workers, persistent])).toEqual([
      [5, 0, false],
      [5, 2, true],
      [8, 0, false],
      [8, 2, true],
      [5, 2, false],
    ])
    expect(paste).toBe('batch_size=5, num_workers=0')
    expect(JSON.parse(readFileSync(path.join(cwd, 'arguments.json'), 'utf8'))).toEqual({
      batch_size: 5,
      num_workers: 0,
    })
    expect(readdirSync(cwd).sort()).toEqual(['arguments.json', 'train.py'])
  })

  it.each([0, 1])('says where a slow import stands, and ends a run that hangs, with %i workers', (workers) => {
    const cwd = scratchFolder({
      'a.py': `import time, torch
class Rows(torch.utils.data.Dataset):
    def __len__(self): return 8
    def __getitem__(self, i):
        time.sleep(600 * (i == 5))
        return i
time.sleep(${workers ? 1 : 3})
loader = torch.utils.data.DataLoader(Rows(), num_workers=${workers})`,
      'loader.json': JSON.stringify({ version: 1, dataset: { path: 'a.py:loader' }, timeoutMs: 2000 }),
    })
    const { status, stderr } = runCli(['run', 'loader.json', '--allow-modules', '--python', warmPython], { cwd })
    expect(status).not.toBe(0)
    expect(stderr).toMatch(/Still waiting for your code[^]*a\.py", line 7/)
    expect(stderr).toMatch(/Your code hung: no batch in 2 s[^]*a\.py", line 5, in __getitem__[^]*"timeoutMs"/)
  })

  it("leaves nothing behind when killed, though the code hangs with the interpreter's lock", async () => {
    const cwd = scratchFolder({ 'a.py': 'import re\nopen("began", "w").close()\nre.match("(a+)+b", "a" * 99)' })
    const temporary = scratchFolder()
    const child = spawn(process.execPath, [cliPath, 'inspect', 'a.py:rows'], {
      cwd,
      env: { ...process.env, TMPDIR: temporary },
    })
    try {
      await expect.poll(() => readdirSync(cwd), { timeout: 90_000 }).toContain('began')
      expect(processesRunning(temporary)).not.toEqual([])
    } finally {
      child.kill('SIGKILL')
    }
    await expect.poll(() => processesRunning(temporary), { timeout: 30_000 }).toEqual([])
    expect(readdirSync(temporary).filter((name) => name.startsWith('batchscope'))).toEqual([])
  })
})
