import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { PeerProcess, throughput } from '../peer-process.js'
import type { BenchRow, Contender, Measurement } from '../row.js'

const EPOCHS = 3

/**
 * A shared machine's cores drift apart by ten times the difference that is sought. So both sides take turns on one
 * core, milliseconds at a time, and each is charged the CPU time of all its processes.
 */
async function onOneCore(commands: string[][]): Promise<Measurement[]> {
  const sides = commands.map((command) => new PeerProcess('taskset', ['-c', '0', ...command]))
  const loadAll = () => Promise.all(sides.map((side) => side.load()))
  try {
    await Promise.all(sides.map((side) => side.load('nothing')))
    const before = sides.map((side) => side.cpuSeconds())
    const reports = await loadAll()
    for (let epoch = 1; epoch < EPOCHS; epoch++) await loadAll()
    return sides.map((side, at) => throughput({ ...reports[at], seconds: (side.cpuSeconds() - before[at]) / EPOCHS }))
  } finally {
    await Promise.all(sides.map((side) => side.close()))
  }
}

const watch: BenchRow = async (context) => {
  process.env.XDG_CONFIG_HOME = context.scratch
  const peer = path.join(packageRoot, 'bench/pytorch_peer.py')
  const script = [context.python(), peer, 'folder', context.photos(), 'pillow', '1', '64']
  const watched = [process.execPath, path.join(packageRoot, 'dist/engine/cli/main.js'), 'watch', '--', ...script]
  const rounds: Promise<Measurement[]>[] = []
  const side = (name: string, at: number, round = 0): Contender => ({
    name,
    measure: async () => (await (rounds[round++] ??= onOneCore([watched, script])))[at],
  })
  await context.compare({
    title: `Photos through a PyTorch DataLoader with one worker, flat out, for its first ${EPOCHS} epochs`,
    unit: 'images a CPU second',
    better: 'higher',
    ours: side('Watched', 0),
    peers: [{ ...side('Not watched', 1), target: 0.98 }],
  })
}

export default watch
