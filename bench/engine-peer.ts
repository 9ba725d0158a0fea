import { availableParallelism } from 'node:os'
import { fileURLToPath } from 'node:url'
import type { ConfigInput } from '../engine/config/schema.js'
import { PeerProcess, throughput } from './peer-process.js'
import type { Contender } from './row.js'

export type Buffers = 'reuse' | 'copy'

/** Random resized crop, flip and normalise, shuffled, in batches of 64. */
export function photoConfig(path: string, field = 'image'): ConfigInput {
  return {
    version: 1,
    dataset: { path },
    transforms: {
      [field]: [
        { op: 'randomResizedCrop', size: 224 },
        { op: 'randomHorizontalFlip' },
        { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
      ],
    },
    sampler: { kind: 'shuffle' },
    batchSize: 64,
    workers: availableParallelism(),
  }
}

export function startEngine(config: ConfigInput, buffers: Buffers = 'reuse'): PeerProcess {
  const script = fileURLToPath(new URL('./engine-process.js', import.meta.url))
  return new PeerProcess(process.execPath, [script, JSON.stringify(config), buffers])
}

/** Times the epoch of this number, from 1, in a new process. */
export function epochOfNewProcess(name: string, start: () => PeerProcess, number: number): Contender {
  const measure: Contender['measure'] = () =>
    start().during(async (peer) => {
      for (let epoch = 1; epoch < number; epoch++) await peer.load()
      return throughput(await peer.load())
    })
  return { name, measure }
}

/** Times one epoch of a new process, once it has warmed up as its peer has. */
export function enginePeer(config: ConfigInput, buffers: Buffers = 'reuse'): Contender {
  return {
    name: buffers === 'reuse' ? 'Batchscope' : 'Batchscope, copying batches out',
    measure: () => startEngine(config, buffers).during(async (peer) => throughput(await peer.load('warmed'))),
  }
}
