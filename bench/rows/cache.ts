import { readdirSync, rmSync, statSync } from 'node:fs'
import path from 'node:path'
import type { ConfigInput } from '../../engine/config/schema.js'
import { formatBytes } from '../../engine/errors/wording.js'
import { collectionsFolder } from '../../engine/storage/cache/collections.js'
import { enginePeer, epochOfNewProcess, photoConfig, startEngine } from '../engine-peer.js'
import { compareFirstEpochs } from '../first-epochs.js'
import { photoPeer, pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const RANKS = 8

/** What the shared cache takes on the disk once this many ranks have filled it together, in two epochs. */
async function filledBy(config: ConfigInput, worldSize: number): Promise<number> {
  rmSync(collectionsFolder(), { recursive: true, force: true })
  const runRank = (_: unknown, rank: number): Promise<unknown> =>
    startEngine({ ...config, workers: 1, prefetch: 1 }, 'reuse', { rank, worldSize }).during(async (peer) => {
      await peer.load()
      await peer.load()
    })
  await Promise.all(Array.from({ length: worldSize }, runRank))
  const files = readdirSync(collectionsFolder(), { recursive: true, encoding: 'utf8' })
  return files.reduce((sum, file) => sum + statSync(path.join(collectionsFolder(), file)).size, 0)
}

const cache: BenchRow = async (context) => {
  const photos = photoConfig(context.photos())
  const shared: ConfigInput = { ...photos, cache: 'shared' }
  const [one, all] = [await filledBy(shared, 1), await filledBy(shared, RANKS)]
  const copies = `${(all / one).toFixed(2)} copies (target 1): ${formatBytes(all)}, and ${formatBytes(one)} for one rank`
  context.report(`The shared cache of ${RANKS} ranks`, copies)

  const plain = await photoPeer(context)
  const decoded = await pytorchPeer(context, { kind: 'decoded', path: context.photos(), batchSize: 64 })
  const rate = { unit: 'images/s', better: 'higher' } as const
  try {
    await context.compare({
      ...rate,
      title: 'Photos with the decoded cache, in the second epoch',
      ours: epochOfNewProcess('Batchscope', () => startEngine({ ...photos, cache: 'decoded' }), 2),
      peers: [{ ...plain, target: 6 }, decoded],
    })
    await context.compare({
      ...rate,
      title: 'Photos with the shared cache, warmed up',
      ours: enginePeer(shared),
      peers: [plain],
    })
    await compareFirstEpochs(context, plain, { title: "A second run's first epoch", target: 6, cache: 'shared' })
  } finally {
    await Promise.all([plain.close(), decoded.close()])
  }
}

export default cache
