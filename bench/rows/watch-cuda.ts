import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import type { BenchRow, Contender } from '../row.js'

/** Their depths, for an H100. The deep one takes most of its 80 GB. */
const MODELS = { 'a model that outruns the loader': 2, 'a model that is slower than the loader': 160 }

const watchCuda: BenchRow = async (context) => {
  if (spawnSync(context.python(), ['-c', 'import torch; torch.cuda.init()']).status !== 0)
    return context.report('Watching a run on a GPU', 'Not run: this Python has no CUDA device.')
  const env = { ...process.env, XDG_CONFIG_HOME: context.scratch }
  const out = path.join(context.scratch, 'watched.json')
  const watch = [process.execPath, path.join(packageRoot, 'dist/engine/cli/main.js'), 'watch', '--out', out, '--']
  for (const [model, depth] of Object.entries(MODELS)) {
    const script = [context.python(), path.join(packageRoot, 'bench/cuda_training.py'), context.photos(), `${depth}`]
    const paces = new Map<string, { aloneMs: number; loadedMs: number }>()
    const side = (name: string, [program, ...args]: string[]): Contender => ({
      name,
      measure() {
        const [line] = execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe' }).split('\n')
        paces.set(name, JSON.parse(line) as { aloneMs: number; loadedMs: number })
        return Promise.resolve({ value: 64_000 / paces.get(name)!.loadedMs, work: model })
      },
    })
    await context.compare({
      title: `Photos through a PyTorch DataLoader with two workers, into ${model}`,
      unit: 'images/s',
      better: 'higher',
      ours: side('Watched', [...watch, ...script]),
      peers: [{ ...side('Not watched', script), target: 0.98 }],
    })
    const [told] = (JSON.parse(readFileSync(out, 'utf8')) as { loaders: { stepMs: number; waitShare: number }[] })
      .loaders
    const { aloneMs, loadedMs } = paces.get('Watched')!
    const pace = (stepMs: number, share: number) => `${stepMs.toFixed(1)} ms and ${(100 * share).toFixed(0)}%`
    context.report(
      'The step and the share of waiting, in the last round',
      `${pace(told.stepMs, told.waitShare)} by the report; ${pace(aloneMs, 1 - aloneMs / loadedMs)} by the script`,
    )
  }
}

export default watchCuda
