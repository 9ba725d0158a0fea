import { enginePeer, photoConfig } from '../engine-peer.js'
import { photoPeer, pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const cache: BenchRow = async (context) => {
  const plain = await photoPeer(context)
  const decoded = await pytorchPeer(context, { kind: 'decoded', path: context.photos(), batchSize: 64 })
  await context
    .compare({
      title: 'Photos with the decoded cache, once it is full',
      unit: 'images/s',
      better: 'higher',
      ours: enginePeer({ ...photoConfig(context.photos()), cache: 'decoded' }),
      peers: [{ ...plain, target: 6 }, decoded],
    })
    .finally(() => Promise.all([plain.close(), decoded.close()]))
}

export default cache
