import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { PeerProcess, throughput } from '../peer-process.js'
import type { BenchRow, Measurement } from '../row.js'

const chat: BenchRow = async (context) => {
  process.env.BATCHSCOPE_ENGINE = packageRoot
  process.env.BATCHSCOPE_NODE = process.execPath
  const [script, folder] = [path.join(packageRoot, 'bench/chat_peer.py'), path.join(context.scratch, 'chat')]
  mkdirSync(folder)
  execFileSync(context.python(), [script, 'write', folder, String(context.quick ? 64 : 8192)])
  // A new process's second epoch, so that neither side's start is on the clock.
  const measure = (side: string) => (): Promise<Measurement> =>
    new PeerProcess(context.python(), [script, side, folder]).during((peer) =>
      peer.load().then(() => peer.load().then(throughput)),
    )
  await context.compare({
    title: "Chat: template, ids and the assistant's labels, padded, in a Python loop",
    unit: 'conversations/s',
    better: 'higher',
    ours: { name: 'Batchscope, through the Python client', measure: measure('batchscope') },
    peers: [{ name: 'DataLoader with transformers', measure: measure('pytorch'), target: 1 }],
  })
}

export default chat
