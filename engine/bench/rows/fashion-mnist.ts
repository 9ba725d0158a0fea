import type { ConfigInput } from '../../config/schema.js'
import { enginePeer } from '../engine-peer.js'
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
  await context
    .compare({
      title: 'Fashion-MNIST: shuffled, normalised, batches of 256',
      unit: 'samples/s',
      better: 'higher',
      ours: enginePeer(config),
      peers: [
        { ...loader, target: 5 },
        { ...byHand, target: 1 },
      ],
    })
    .finally(() => Promise.all([loader.close(), byHand.close()]))
}

export default fashionMnist
