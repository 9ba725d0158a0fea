import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { photoConfig } from '../engine-peer.js'
import { PeerProcess, throughput } from '../peer-process.js'
import { photoPeer } from '../pytorch-peer.js'
import type { BenchRow, Measurement } from '../row.js'

const python: BenchRow = async (context) => {
  process.env.BATCHSCOPE_ENGINE = packageRoot
  process.env.BATCHSCOPE_NODE = process.execPath
  const args = [path.join(packageRoot, 'bench/client_peer.py'), JSON.stringify(photoConfig(context.photos()))]
  // A new process's second epoch: later ones start with batches that were read ahead, off the clock.
  const measure = (): Promise<Measurement> =>
    new PeerProcess(context.python(), args).during((peer) => peer.load().then(() => peer.load().then(throughput)))
  const pytorch = await photoPeer(context)
  try {
    await context.compare({
      title: 'Photos delivered into a Python loop, as torch tensors',
      unit: 'images/s',
      better: 'higher',
      ours: { name: 'Batchscope, through the Python client', measure },
      peers: [{ ...pytorch, target: 1.5 }],
    })
  } finally {
    await pytorch.close()
  }
}

export default python
