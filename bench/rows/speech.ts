import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { enginePeer, photoConfig } from '../engine-peer.js'
import { pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow } from '../row.js'

const BATCH_SIZE = 32

const speech: BenchRow = async (context) => {
  const folder = path.join(context.scratch, 'speech')
  const count = context.quick ? BATCH_SIZE : 1024
  execFileSync(context.python(), [path.join(packageRoot, 'bench/speech_peer.py'), folder, String(count)])
  const pytorch = await pytorchPeer(context, { kind: 'speech', path: folder, batchSize: BATCH_SIZE })
  try {
    await context.compare({
      title: 'Speech: 10 s of FLAC at 16 kHz to 80 log-mel bands',
      unit: 'clips/s',
      better: 'higher',
      ours: enginePeer({
        ...photoConfig(folder),
        transforms: { audio: [{ op: 'melSpectrogram', hopLength: 160, nMels: 80 }, { op: 'amplitudeToDB' }] },
        batchSize: BATCH_SIZE,
      }),
      peers: [{ ...pytorch, target: 1.5 }],
    })
  } finally {
    await pytorch.close()
  }
}

export default speech
