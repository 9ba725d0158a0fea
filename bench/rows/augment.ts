import { enginePeer, photoConfig } from '../engine-peer.js'
import { pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const augment: BenchRow = async (context) => {
  const config = photoConfig(context.photos())
  const image = config.transforms!.image.toSpliced(2, 0, { op: 'trivialAugmentWide' })
  const pytorch = await pytorchPeer(context, { kind: 'mixed', path: context.photos(), batchSize: 64 })
  try {
    await context.compare({
      title: 'Photos with TrivialAugment and MixUp',
      unit: 'images/s',
      better: 'higher',
      ours: enginePeer({ ...config, transforms: { image }, batchTransforms: [{ op: 'mixUp', alpha: 0.2 }] }),
      peers: [{ ...pytorch, target: 2 }],
    })
  } finally {
    await pytorch.close()
  }
}

export default augment
