import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { readConfigFile } from '../config/file.js'
import { openLoader } from '../index.js'
import { fashionMnist, projectRoot, python, run, scratchFolder, warmPython } from '../testing/environment.js'
import { loopback } from './testing/pytest.js'

const example = path.join(projectRoot, 'examples/fashion-mnist')

function torchrun(folder: string, ...flags: string[]) {
  const rendezvous = ['--rdzv-backend', 'c10d', '--rdzv-endpoint', '127.0.0.1:0', '--local-addr', '127.0.0.1']
  const script = [path.join(example, 'train.py'), '--root', fashionMnist, '--epochs', '2']
  const files = ['--checkpoint', 'run.pt', '--sample-log', 'seen']
  const result = run(
    warmPython,
    ['-m', 'torch.distributed.run', '--nproc-per-node', '2', ...rendezvous, ...script, ...files, ...flags],
    {
      cwd: folder,
      env: { ...process.env, ...loopback, PYTHONPATH: import.meta.dirname },
    },
  )
  expect(result.status, result.stderr).toBe(0)
  return result.stdout
}

async function uninterrupted(rank: number) {
  const config = await readConfigFile(path.join(example, 'loader.json'))
  config.dataset.path = fashionMnist
  const loader = await openLoader({ ...config, workers: 0 }, { rank, worldSize: 2, reuseBuffers: true })
  const lines = []
  for (let epoch = 0; epoch < 2; epoch++) {
    for await (const batch of loader) lines.push(batch.__index__.toArray().join(' '))
  }
  await loader.close()
  return lines
}

test.skipIf(!python || !fashionMnist)(
  'the example learns Fashion-MNIST on two ranks, and sees the same samples when stopped and resumed',
  { timeout: 600_000 },
  async () => {
    const folder = scratchFolder()
    const seen = (rank: number) =>
      readFileSync(path.join(folder, `seen/rank-${rank}.txt`), 'utf8')
        .trimEnd()
        .split('\n')
    torchrun(folder, '--stop-after', '77')
    expect(seen(1)).toHaveLength(77)
    const accuracy = /Test accuracy: ([\d.]+)% of 10000 images/.exec(torchrun(folder))
    expect(Number(accuracy?.[1])).toBeGreaterThan(80)
    for (const rank of [0, 1]) expect(seen(rank)).toEqual(await uninterrupted(rank))
  },
)
