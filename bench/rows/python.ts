import { epochOfNewProcess, photoConfig, startClient } from '../engine-peer.js'
import { photoPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const python: BenchRow = async (context) => {
  const config = photoConfig(context.photos())
  const pytorch = await photoPeer(context)
  try {
    await context.compare({
      title: 'Photos delivered into a Python loop, as torch tensors',
      unit: 'images/s',
      better: 'higher',
      // A new process's second epoch: later ones start with batches that were read ahead, off the clock.
      ours: epochOfNewProcess('Batchscope, through the Python client', () => startClient(context.python(), config), 2),
      peers: [{ ...pytorch, target: 2.1 }],
    })
  } finally {
    await pytorch.close()
  }
}

export default python
