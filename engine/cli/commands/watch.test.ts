import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, it } from 'vitest'
import { loopback } from '../../python/testing/pytest.js'
import { cliPath, fashionMnist, projectRoot, python, run, runCli, scratchFolder } from '../../testing/environment.js'
import { readWatchReport } from '../../watch/read-report.js'

function place(files: Record<string, string> = {}, variables: Record<string, string> = {}) {
  const [cwd, TMPDIR] = [scratchFolder(files), scratchFolder()]
  const env = { ...process.env, ...loopback, XDG_CONFIG_HOME: cwd, TMPDIR, ...variables }
  const report = () => readWatchReport(path.join(cwd, 'out.json'))
  const leftovers = () => readdirSync(TMPDIR).filter((name) => name.startsWith('batchscope'))
  return { options: { cwd, env }, report, leftovers }
}

describe('any command', () => {
  it('keeps its streams, arguments and exit status', async () => {
    const { options, report, leftovers } = place()
    const command = ['sh', '-c', 'cat; echo "$0"; echo late >&2; exit 7', '--out']
    const ran = runCli(['watch', '--out', 'out.json', '--', ...command], { ...options, input: 'typed\n' })
    expect(ran).toMatchObject({ status: 7, stdout: 'typed\n--out\n' })
    expect(ran.stderr).toMatch(/^late\n\nNo Python was reached/)
    expect(await report()).toMatchObject({ command, loaders: [] })
    expect(leftovers()).toEqual([])
    expect(runCli(['watch', '--', 'sh', '-c', 'kill -TERM $$'], options).signal).toBe('SIGTERM')
  })

  it('saves a report that opens however an editor saved it, and no other file does', async () => {
    const { options, report } = place()
    runCli(['watch', '--out', 'out.json', '--', 'true'], options)
    const saved = await report()
    const reread = (content: string | Buffer) => {
      writeFileSync(path.join(options.cwd, 'out.json'), content)
      return report()
    }
    const edited = `\ufeff${JSON.stringify(saved, null, 2).replaceAll('\n', '\r\n')}`
    expect(await reread(edited)).toEqual(saved)
    expect(await reread(Buffer.from(edited, 'utf16le'))).toEqual(saved)
    await expect(reread(edited.slice(0, 40))).rejects.toThrow(/it is not JSON/)
    await expect(reread('null')).rejects.toThrow(/not the report of a watched run/)
    await expect(reread(JSON.stringify({ ...saved, version: 2 }))).rejects.toThrow(/a newer Batchscope/)
    await expect(reread(JSON.stringify({ ...saved, loaders: [{}] }))).rejects.toThrow(/damaged at loaders\.0/)
  })

  it.for([
    [['--', 'no-such-program'], /Cannot run no-such-program: there is no such program/],
    [['--out', '.', '--', 'true'], /it is a folder/],
    [['echo', 'train.py', '--out', 'model.pt'], /Put -- before the command/],
  ] as const)('refuses %j', ([args, message]) => {
    const { options, leftovers } = place()
    expect(runCli(['watch', ...args], options)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) })
    expect(leftovers()).toEqual([])
  })

  const COUNT = `let count = 0
    process.on('SIGINT', () => count++ || setTimeout(() => process.exit(10 + count), 600))
    setInterval(() => {}, 1000)
    console.log('ready')`

  async function counting() {
    const args = [cliPath, 'watch', '--', process.execPath, '-e', COUNT]
    const child = spawn(process.execPath, args, { ...place().options, detached: true })
    await once(child.stdout, 'data')
    return child
  }

  it.for([1, -1])('gets a signal once, whether it went to us or to the group (%i)', async (sign) => {
    const child = await counting()
    process.kill(sign * child.pid!, 'SIGINT')
    expect(await once(child, 'exit')).toEqual([11, null])
  })

  it('ends when we are killed', async () => {
    const child = await counting()
    child.kill('SIGKILL')
    expect(await text(child.stdout)).toBe('')
  })
})

const SEEDED = `
import hashlib, os, pickle, random, sys
early = sorted(sys.modules)
import numpy as np, torch
from torch.utils.data import DataLoader

class Jitter:
    def __call__(self, value):
        return value + torch.rand(2) + random.random() + np.random.rand()

class Numbers:
    transform = Jitter()
    def __len__(self):
        return 12
    def __getitem__(self, index):
        return self.transform(index)

if __name__ == "__main__":
    torch.manual_seed(0); random.seed(0); np.random.seed(0)
    digest = hashlib.sha256()
    alone = DataLoader(Numbers(), 4, shuffle=True)
    forked = DataLoader(Numbers(), 4, shuffle=True, num_workers=2, multiprocessing_context="fork")
    spawned = DataLoader(Numbers(), 4, True, num_workers=1, multiprocessing_context="spawn", persistent_workers=True)
    for loader in (alone, forked, spawned) * 2:
        digest.update(str([batch.tolist() for batch in loader]).encode())
    digest.update(pickle.dumps(alone) + str((torch.rand(1), random.random(), np.random.rand())).encode())
    modules = sorted(name for name in sys.modules if not name.startswith("_batchscope"))
    print(digest.hexdigest(), sys.modules["sitecustomize"].OWN, sys.path, early, *modules, sep="\\n")
    sys.exit(3)
`

const RANKS = `
import time, torch, torch.distributed as distributed
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset

class Uneven:
    def __len__(self):
        return 32
    def __getitem__(self, index):
        time.sleep(0.1 * distributed.get_rank())
        return index

class Stream(IterableDataset):
    def __iter__(self):
        return iter(range(32))

distributed.init_process_group("gloo")
sampler = DistributedSampler(Uneven())
shared = DataLoader(Uneven(), 4, sampler=sampler)
whole = DataLoader(range(32), 4, shuffle=True)
stream = DataLoader(Stream(), 4)
apart = DataLoader(range(32 * distributed.get_rank(), 32 * distributed.get_rank() + 32), 4)
for loader in (shared, whole, stream, apart):
    for batch in loader:
        distributed.all_reduce(batch)
distributed.destroy_process_group()
`

describe.skipIf(!python)('a PyTorch script', { timeout: 300_000 }, () => {
  it('gives the same results and imports the same modules, with fork and spawn', async () => {
    const files = { 'train.py': SEEDED, 'own/sitecustomize.py': 'OWN = "theirs ran"' }
    const { options, report, leftovers } = place(files, { PYTHONPATH: 'own' })
    const plain = run(python, ['train.py'], options)
    const watched = runCli(['watch', '--out', 'out.json', '--', python, 'train.py'], options)
    expect(plain.stdout).toContain('theirs ran')
    expect(watched.stdout).toBe(plain.stdout)
    expect(watched.status).toBe(3)
    const { id, loaders } = await report()
    expect(loaders.map(({ name, batches, findings }) => [name, batches, findings])).toEqual([
      ['alone', 6, []],
      ['forked', 6, []],
      ['spawned', 6, []],
    ])
    for (const { stages } of loaders) expect(stages.map(({ name }) => name)).toContain('Jitter')
    expect(loaders[0].target).toMatch(/train\.py:alone$/)
    expect(watched.stderr).not.toContain('could not be')
    expect(leftovers()).toEqual([])
    if (process.platform === 'linux') {
      expect(await readWatchReport(path.join(options.cwd, `Batchscope/watched/${id}.json`))).toEqual(await report())
    }
  })

  it('has a row for each rank of torchrun, and finds what every rank reads whole', async () => {
    const { options, report } = place({ 'train.py': RANKS })
    const launcher = ['-m', 'torch.distributed.run', '--standalone', '--local-addr=127.0.0.1', '--nproc-per-node=2']
    const ran = runCli(['watch', '--out', 'out.json', '--', python, ...launcher, 'train.py'], options)
    expect(ran.status, ran.stderr).toBe(0)
    const { loaders } = await report()
    expect(loaders[0].ranks).toMatchObject([
      { rank: 0, batches: 4, straggler: false },
      { rank: 1, batches: 4, straggler: true },
    ])
    expect(Object.fromEntries(loaders.map(({ name, findings }) => [name, findings.map(({ kind }) => kind)]))).toEqual({
      shared: [],
      whole: ['duplicated-samples'],
      stream: ['duplicated-samples'],
      apart: [],
    })
  })

  it.skipIf(!fashionMnist)('ends after --batches, and the shell around it goes no further', async () => {
    const { options, report } = place({}, { BATCHSCOPE_DATASET: fashionMnist })
    const shell = ['sh', '-c', '"$0" "$1"; echo published', python, `${projectRoot}/examples/fashion-mnist/plain.py`]
    const ran = runCli(['watch', '--batches', '12', '--out', 'out.json', '--', ...shell], options)
    expect(ran, ran.stderr).toMatchObject({ status: 0, stdout: '' })
    expect(ran.stderr).toMatch(/train_loader: 12 batches of 128.*ToTensor.*Training waits for data/s)
    expect((await report()).loaders).toMatchObject([{ batches: 12, numWorkers: 0, role: 'training', findings: [] }])
  })
})
