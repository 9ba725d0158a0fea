import { availableParallelism } from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ConfigInput } from '../engine/config/schema.js'
import { packageRoot } from '../engine/runtime/locations.js'
import type { Ranks } from '../engine/sampling/ranks.js'
import { PeerProcess, throughput } from './peer-process.js'
import type { Contender } from './row.js'

export type Buffers = 'reuse' | 'copy'

export type Recipe = 'training' | 'jitter' | 'evaluation' | 'small'
type Ops = NonNullable<ConfigInput['transforms']>[string]

const CROP: Ops[number] = { op: 'randomResizedCrop', size: 224 }
const FLIP: Ops[number] = { op: 'randomHorizontalFlip' }
const NORMALIZE: Ops[number] = { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] }

/** pytorch_peer.py has the same ones. */
export const RECIPES: Record<Recipe, Ops> = {
  training: [CROP, FLIP, NORMALIZE],
  jitter: [CROP, FLIP, { op: 'colorJitter', brightness: 0.4, contrast: 0.4, saturation: 0.4, hue: 0.1 }, NORMALIZE],
  evaluation: [{ op: 'resize', size: 256 }, { op: 'centerCrop', size: 224 }, NORMALIZE],
  small: [{ op: 'randomCrop', size: 32, padding: 4 }, FLIP, NORMALIZE],
}

/** Random resized crop, flip and normalise, shuffled, in batches of 64. */
export function photoConfig(folder: string, field = 'image'): ConfigInput {
  return {
    version: 1,
    dataset: { path: folder },
    transforms: { [field]: RECIPES.training },
    sampler: { kind: 'shuffle' },
    batchSize: 64,
    workers: availableParallelism(),
  }
}

export function startEngine(config: ConfigInput, buffers: Buffers = 'reuse', ranks: Partial<Ranks> = {}): PeerProcess {
  const script = fileURLToPath(new URL('./engine-process.js', import.meta.url))
  return new PeerProcess(process.execPath, [script, JSON.stringify(config), buffers, JSON.stringify(ranks)])
}

/** The same through the Python client. */
export function startClient(python: string, config: ConfigInput): PeerProcess {
  process.env.BATCHSCOPE_ENGINE = packageRoot
  process.env.BATCHSCOPE_NODE = process.execPath
  return new PeerProcess(python, [path.join(packageRoot, 'bench/client_peer.py'), JSON.stringify(config)])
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
    name: buffers === 'reuse' ? 'Batchscope' : 'Batchscope, without reuseBuffers',
    measure: () => startEngine(config, buffers).during(async (peer) => throughput(await peer.load('warmed'))),
  }
}
