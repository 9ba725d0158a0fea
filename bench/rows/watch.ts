import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { PeerProcess, throughput } from '../peer-process.js'
import type { BenchRow, Contender, Measurement } from '../row.js'

const EPOCHS = 3

/** From the first epoch of a new process, since that is where watching samples most. */
function measure([program, ...args]: string[]): Promise<Measurement> {
  return new PeerProcess(program, args).during(async (running) => {
    const total = await running.load()
    for (let epoch = 1; epoch < EPOCHS; epoch++) total.seconds += (await running.load()).seconds
    return throughput({ ...total, seconds: total.seconds / EPOCHS })
  })
}

const watch: BenchRow = async (context) => {
  process.env.XDG_CONFIG_HOME = context.scratch
  const peer = path.join(packageRoot, 'bench/pytorch_peer.py')
  const script = [context.python(), peer, 'folder', context.photos(), 'pillow', '1', '64']
  const watched = [process.execPath, path.join(packageRoot, 'dist/engine/cli/main.js'), 'watch', '--', ...script]
  // A shared machine drifts by ten times the difference that is sought, so both sides run at once, on a core each.
  const rounds: Promise<Measurement[]>[] = []
  const side = (name: string, at: number, round = 0): Contender => ({
    name,
    measure: async () => (await (rounds[round++] ??= Promise.all([watched, script].map(measure))))[at],
  })
  await context.compare({
    title: `Photos through a PyTorch DataLoader with one worker, flat out, for ${EPOCHS} epochs`,
    unit: 'images/s',
    better: 'higher',
    ours: side('Watched', 0),
    peers: [{ ...side('Not watched', 1), target: 0.98 }],
  })
}

export default watch
