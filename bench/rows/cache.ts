import { epochOfNewProcess, photoConfig, startEngine } from '../engine-peer.js'
import { photoPeer, pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const cache: BenchRow = async (context) => {
  const plain = await photoPeer(context)
  const decoded = await pytorchPeer(context, { kind: 'decoded', path: context.photos(), batchSize: 64 })
  await context
    .compare({
      title: 'Photos with the decoded cache, in the second epoch',
      unit: 'images/s',
      better: 'higher',
      ours: epochOfNewProcess(
        'Batchscope',
        () => startEngine({ ...photoConfig(context.photos()), cache: 'decoded' }),
        2,
      ),
      peers: [{ ...plain, target: 6 }, decoded],
    })
    .finally(() => Promise.all([plain.close(), decoded.close()]))
}

export default cache
