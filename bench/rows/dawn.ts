import { availableParallelism } from 'node:os'
import { openDawn } from '../../engine/collate/webgpu/dawn.js'
import { enginePeer, photoConfig } from '../engine-peer.js'
import type { BenchRow } from '../row.js'

/** The library's way to a graphics card. It needs no display, so it runs on a server. */
const dawn: BenchRow = async (context) => {
  const collator = await openDawn(0)
  const { name, software } = collator.metrics().adapter
  await collator.close()
  if (software && !context.quick) return context.report('WebGPU through Dawn', `Not run: ${name} is software.`)
  for (const workers of new Set([2, availableParallelism()])) {
    const config = { ...photoConfig(context.photos()), workers }
    await context.compare({
      title: `Photos through crop, flip and normalize, with ${workers} workers (${name})`,
      unit: 'images/s',
      better: 'higher',
      ours: { ...enginePeer({ ...config, collate: { device: 'webgpu' } }), name: 'WebGPU' },
      peers: [{ ...enginePeer(config), name: 'CPU' }],
    })
  }
}

export default dawn
