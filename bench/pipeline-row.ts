import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { packageRoot } from '../engine/runtime/locations.js'
import { enginePeer, photoConfig, RECIPES, type Recipe } from './engine-peer.js'
import { pytorchPeer } from './pytorch-peer.js'
import type { BenchRow } from './row.js'

interface Pipeline {
  title: string
  target: number
  /** What convert_photos.py makes of the photos first. */
  form?: 'png' | 'webp' | 'small-png' | 'large-jpeg'
  recipe?: Recipe
  batchSize?: number
}

/** A row that loads a folder of images, against a DataLoader with the same transforms from v2. */
export function pipelineRow({ title, target, form, recipe = 'training', batchSize = 64 }: Pipeline): BenchRow {
  return async (context) => {
    const folder = form ? path.join(context.scratch, form) : context.photos()
    if (form)
      execFileSync(context.python(), [
        path.join(packageRoot, 'bench/convert_photos.py'),
        form,
        context.photos(),
        folder,
      ])
    const pytorch = await pytorchPeer(context, { kind: 'folder', path: folder, batchSize, recipe })
    const ours = enginePeer({ ...photoConfig(folder), transforms: { image: RECIPES[recipe] }, batchSize })
    await context
      .compare({ title, unit: 'images/s', better: 'higher', ours, peers: [{ ...pytorch, target }] })
      .finally(() => pytorch.close())
  }
}
