import { availableParallelism } from 'node:os'
import path from 'node:path'
import { packageRoot } from '../engine/runtime/locations.js'
import type { Recipe } from './engine-peer.js'
import { PeerProcess, throughput } from './peer-process.js'
import type { BenchContext, Contender } from './row.js'

export interface PytorchWorkload {
  /** `mixed` adds TrivialAugment and MixUp. `decoded` is a folder decoded beforehand. `tensors` and `by-hand` read Fashion-MNIST. */
  kind: 'folder' | 'mixed' | 'decoded' | 'tar' | 'parquet' | 'coco' | 'speech' | 'tensors' | 'by-hand'
  path: string
  batchSize: number
  /** For `folder`. */
  recipe?: Recipe
}

interface Choice {
  decoder: 'pillow' | 'torchvision'
  workers: number
}

export interface PytorchPeer extends Contender {
  /** A new process with the same settings, perhaps for more of the same data. */
  start(path?: string): PeerProcess
  close(): Promise<void>
}

const NAMES: Record<PytorchWorkload['kind'], string> = {
  folder: 'PyTorch DataLoader',
  mixed: 'PyTorch DataLoader with v2',
  decoded: 'PyTorch DataLoader on decoded images',
  tar: 'webdataset',
  parquet: 'datasets',
  coco: 'CocoDetection with v2',
  speech: 'DataLoader with soundfile and torchaudio',
  tensors: 'DataLoader over a TensorDataset',
  'by-hand': 'indexing a tensor by hand',
}

const chosen = new Map<string, Choice>()

function start(
  context: BenchContext,
  { kind, path: data, batchSize, recipe = 'training' }: PytorchWorkload,
  { decoder, workers }: Choice,
): PeerProcess {
  const script = path.join(packageRoot, 'bench/pytorch_peer.py')
  return new PeerProcess(context.python(), [script, kind, data, decoder, String(workers), String(batchSize), recipe])
}

/** Tries each decoder, and then other worker counts with the faster. Each is timed on its second epoch. */
async function findBest(context: BenchContext, workload: PytorchWorkload): Promise<Choice> {
  const cores = availableParallelism()
  const photos = workload.kind !== 'tensors' && workload.kind !== 'by-hand'
  let best = { decoder: 'torchvision', workers: photos ? cores : 0, rate: 0 } as Choice & { rate: number }
  if (context.quick || workload.kind === 'by-hand') return best
  const attempt = async (change: Partial<Choice>): Promise<void> => {
    const choice = { ...best, ...change }
    const rate = await start(context, workload, choice).during(async (peer) => {
      await peer.load()
      return throughput(await peer.load()).value
    })
    if (rate > best.rate) best = { ...choice, rate }
  }
  await attempt({})
  if (photos && workload.kind !== 'speech') await attempt({ decoder: 'pillow' })
  for (const workers of photos ? [cores + 1, 2 * cores] : [1, cores]) await attempt({ workers })
  return best
}

/** PyTorch at its best settings for the workload, with persistent workers, warmed up by one epoch. Close it after. */
export async function pytorchPeer(context: BenchContext, workload: PytorchWorkload): Promise<PytorchPeer> {
  const key = JSON.stringify(workload)
  const choice = chosen.get(key) ?? (await findBest(context, workload))
  chosen.set(key, choice)
  const peer = start(context, workload, choice)
  await peer.load()
  const workers = ` (${choice.workers} workers)`
  const settings = { 'by-hand': '', tensors: workers, speech: workers }[workload.kind as string]
  return {
    name: NAMES[workload.kind] + (settings ?? ` (${choice.decoder}, ${choice.workers} workers)`),
    measure: async () => throughput(await peer.load()),
    start: (data = workload.path) => start(context, { ...workload, path: data }, choice),
    close: () => peer.close(),
  }
}

/** The peer for photos in class folders, with the standard augmentation and batches of 64. */
export function photoPeer(context: BenchContext): Promise<PytorchPeer> {
  return pytorchPeer(context, { kind: 'folder', path: context.photos(), batchSize: 64 })
}
