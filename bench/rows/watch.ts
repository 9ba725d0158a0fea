import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { usableCores } from '../../engine/runtime/machine/cores.js'
import { PeerProcess, throughput } from '../peer-process.js'
import type { BenchRow, Contender } from '../row.js'

const EPOCHS = 3

const watch: BenchRow = async (context) => {
  process.env.XDG_CONFIG_HOME = context.scratch
  const peer = path.join(packageRoot, 'bench/pytorch_peer.py')
  const script = [context.python(), peer, 'folder', context.photos(), 'pillow', String(usableCores()), '64']
  // From the first epoch of a new process, since that is where watching samples most.
  const contender = (name: string, [program, ...args]: string[]): Contender => ({
    name,
    measure: () =>
      new PeerProcess(program, args).during(async (running) => {
        const total = await running.load()
        for (let epoch = 1; epoch < EPOCHS; epoch++) total.seconds += (await running.load()).seconds
        return throughput({ ...total, seconds: total.seconds / EPOCHS })
      }),
  })
  const cli = [process.execPath, path.join(packageRoot, 'dist/engine/cli/main.js')]
  await context.compare({
    title: `Photos through a PyTorch DataLoader, flat out, for ${EPOCHS} epochs`,
    unit: 'images/s',
    better: 'higher',
    ours: contender('Watched', [...cli, 'watch', '--', ...script]),
    peers: [{ ...contender('Not watched', script), target: 0.98 }],
  })
}

export default watch
