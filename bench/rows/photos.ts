import { decodeAlone } from '../decode-alone.js'
import { enginePeer, photoConfig } from '../engine-peer.js'
import { compareFirstEpochs } from '../first-epochs.js'
import { photoPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const photos: BenchRow = async (context) => {
  const config = photoConfig(context.photos())
  const pytorch = await photoPeer(context)
  const limit = await decodeAlone(context.photos())
  const rate = { unit: 'images/s', better: 'higher' } as const
  try {
    await context.compare({
      ...rate,
      title: 'Photos: random resized crop, flip, normalise; no cache',
      ours: enginePeer(config),
      peers: [
        { ...pytorch, target: 2.2 },
        { ...limit, target: 0.75 },
      ],
    })
    await context.compare({
      ...rate,
      title: 'The same, with batches that may be kept',
      ours: enginePeer(config, 'copy'),
      peers: [{ ...pytorch, target: 2 }],
    })
    await compareFirstEpochs(context, pytorch, { title: 'The first epoch of a new process', target: 1.9 })
  } finally {
    await pytorch.close()
  }
}

export default photos
