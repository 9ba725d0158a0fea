import type { ExportTarget } from '../../../engine/export/types.js'

export interface TargetSummary {
  value: ExportTarget
  label: string
  /** What its batches are, next to those in the Batches view. */
  promise: string
  needs: string
  usage: string
}

export const TARGETS: readonly TargetSummary[] = [
  {
    value: 'node',
    label: 'Node',
    promise: 'What the Batches view shows, byte for byte, from the library.',
    needs: 'Node.js 20.19+ and Batchscope',
    usage: "import { makeLoader } from './exported/loader.mjs'",
  },
  {
    value: 'python',
    label: 'Python',
    promise: 'What the Batches view shows, byte for byte, as torch tensors from the engine.',
    needs: 'NumPy and Batchscope; the client is saved beside the script',
    usage: 'from exported.loader import make_loader',
  },
  {
    value: 'pytorch',
    label: 'Plain PyTorch',
    promise: 'The same order, labels and random crops, from an ordinary DataLoader.',
    needs: 'torch and the libraries for this data, but no engine; its modules are saved beside the script',
    usage: 'from exported.loader import make_loader',
  },
]
