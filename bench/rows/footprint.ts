import { rmSync } from 'node:fs'
import { cacheFolder } from '../../engine/runtime/locations.js'
import { photoConfig, startEngine } from '../engine-peer.js'
import { describeWork, type PeerProcess } from '../peer-process.js'
import { photoPeer } from '../pytorch-peer.js'
import type { BenchRow, Measurement } from '../row.js'

async function firstBatch(start: () => PeerProcess): Promise<Measurement> {
  // The benchmark's own cache folder: a cold process has no index either.
  rmSync(cacheFolder(), { recursive: true, force: true })
  const started = performance.now()
  return start().during(async (peer) => {
    const { samples, form } = await peer.load('first')
    return { value: performance.now() - started, work: `${samples} samples of ${form}` }
  })
}

function memory(start: () => PeerProcess): Promise<Measurement> {
  return start().during(async (peer) => {
    const [bytes, report] = await peer.peakMemory()
    return { value: bytes / 2 ** 20, work: describeWork(report) }
  })
}

const footprint: BenchRow = async (context) => {
  const pytorch = await photoPeer(context)
  await pytorch.close()
  const rows = [
    { title: 'Time to the first batch, from a cold process', unit: 'ms', measure: firstBatch, target: 3 },
    { title: 'Peak memory of the process tree (PSS), on the photos', unit: 'MiB', measure: memory, target: 2 },
  ]
  for (const { measure, target, ...row } of rows) {
    await context.compare({
      ...row,
      better: 'lower',
      ours: { name: 'Batchscope', measure: () => measure(() => startEngine(photoConfig(context.photos()))) },
      peers: [{ name: pytorch.name, target, measure: () => measure(() => pytorch.start()) }],
    })
  }
}

export default footprint
