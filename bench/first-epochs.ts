import type { ConfigInput } from '../engine/config/schema.js'
import { epochOfNewProcess, photoConfig, startEngine } from './engine-peer.js'
import { throughput } from './peer-process.js'
import type { PytorchPeer } from './pytorch-peer.js'
import type { BenchContext } from './row.js'

/** Starting takes the same time however long the epoch is, so a longer one shows how much of a miss is that. */
const SIZES = [1, 5]

/** Each side's first epoch in a new process. Our threads start while the loader opens, so its opening is counted. */
export async function compareFirstEpochs(
  context: BenchContext,
  pytorch: PytorchPeer,
  { title, target, cache }: { title: string; target: number; cache?: ConfigInput['cache'] },
): Promise<void> {
  for (const times of context.quick ? [1] : SIZES) {
    const config = { ...photoConfig(context.photos(times)), cache }
    const run = () => startEngine(config).during(async (peer) => throughput(await peer.load('opened')))
    // A run just before fills a cache, or brings back what the system has paged out of it during the peer's turn.
    const measure = cache ? () => run().then(run) : run
    await context.compare({
      title: `${title}, with our opening counted${times > 1 ? `, on ${times} times the photos` : ''}`,
      unit: 'images/s',
      better: 'higher',
      ours: { name: 'Batchscope', measure },
      peers: [{ ...epochOfNewProcess(pytorch.name, () => pytorch.start(context.photos(times)), 1), target }],
    })
  }
}
