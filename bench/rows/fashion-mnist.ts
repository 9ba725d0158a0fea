import type { ConfigInput } from '../../engine/config/schema.js'
import { enginePeer, epochOfNewProcess, startEngine } from '../engine-peer.js'
import { pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const fashionMnist: BenchRow = async (context) => {
  const workload = { path: context.fashionMnist(), batchSize: 256 }
  const config: ConfigInput = {
    version: 1,
    dataset: { path: workload.path },
    transforms: { image: [{ op: 'normalize', mean: 0.286, std: 0.353 }] },
    sampler: { kind: 'shuffle' },
    batchSize: workload.batchSize,
  }
  const loader = await pytorchPeer(context, { ...workload, kind: 'tensors' })
  const byHand = await pytorchPeer(context, { ...workload, kind: 'by-hand' })
  const rate = { unit: 'samples/s', better: 'higher' } as const
  const peers = [
    { ...loader, target: 5 },
    { ...byHand, target: 1 },
  ]
  try {
    const title = 'Fashion-MNIST: shuffled, normalised, batches of 256'
    await context.compare({ ...rate, title, ours: enginePeer(config), peers })
    // An epoch is so short that the JavaScript is still being compiled in the second.
    const early = epochOfNewProcess('Batchscope', () => startEngine(config), 2)
    await context.compare({
      ...rate,
      title: 'The same, in our second epoch',
      ours: early,
      peers: peers.with(0, { ...loader, target: 8 }),
    })
  } finally {
    await Promise.all([loader.close(), byHand.close()])
  }
}

export default fashionMnist
