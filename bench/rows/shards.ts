import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { enginePeer, photoConfig } from '../engine-peer.js'
import { pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const FORMS = [
  { kind: 'tar', title: 'Photos as tar shards', field: 'jpg' },
  { kind: 'parquet', title: 'Photos as Hugging Face Parquet', field: 'image' },
] as const

const shards: BenchRow = async (context) => {
  const script = path.join(packageRoot, 'bench/write_shards.py')
  execFileSync(context.python(), [script, context.photos(), context.scratch], { stdio: 'inherit' })
  for (const { kind, title, field } of FORMS) {
    const folder = path.join(context.scratch, kind)
    const peer = await pytorchPeer(context, { kind, path: folder, batchSize: 64 })
    const ours = enginePeer(photoConfig(folder, field))
    await context
      .compare({ title, unit: 'images/s', better: 'higher', ours, peers: [{ ...peer, target: 1.8 }] })
      .finally(() => peer.close())
  }
}

export default shards
