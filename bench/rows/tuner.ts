import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { parseConfig } from '../../engine/config/parse.js'
import type { ConfigInput } from '../../engine/config/schema.js'
import { percent } from '../../engine/errors/wording.js'
import { openTarget } from '../../engine/tune/target.js'
import { autoTune } from '../../engine/tune/tune.js'
import { photoConfig } from '../engine-peer.js'
import type { BenchContext, BenchRow } from '../row.js'
import { compareOnRealEpochs, gridBest, type Grid } from '../tuner.js'

/** Room for every grid's settings and for the decoded photos, and for next to none of the slow source. */
const MEMORY_BUDGET = 3 * 2 ** 30

const LOCAL_GRID: Grid = {
  workers: [0, 1, 2, 3, 4, 6, 8],
  prefetch: [1, 2, 4, 8, 16],
  caches: ['none', 'encoded', 'decoded'],
}
const REMOTE_GRID: Grid = {
  workers: [1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32],
  prefetch: [1, 2, 3, 4, 8, 16],
  caches: ['none'],
}
const QUICK_GRID: Grid = { workers: [1, 2], prefetch: [2], caches: ['none'] }

/** Each sample takes 10 ms to arrive, and at 128 GiB there is too much to cache. */
const SLOW_SOURCE = `import { setTimeout } from 'node:timers/promises'
const payload = new Float32Array(2 ** 15)
export default { length: 2 ** 20, get: () => setTimeout(10, { payload }) }
`

async function benchTuner(
  context: BenchContext,
  title: string,
  input: Omit<ConfigInput, 'version'>,
  full: Grid,
): Promise<void> {
  const target = await openTarget(parseConfig({ version: 1, sampler: { kind: 'shuffle' }, ...input }))
  const grid = context.quick ? QUICK_GRID : full
  const { choice, trials, seconds } = await autoTune(target, {
    maxWorkers: Math.max(...grid.workers),
    webGpu: false,
    memoryBudget: MEMORY_BUDGET,
    budgetSeconds: context.quick ? 15 : undefined,
  })
  const { best, trials: gridTrials } = await gridBest(target, grid)
  const used = trials.reduce((total, trial) => total + trial.repeats.length, 0)
  context.report(
    `${title}: trials`,
    `the tuner ran ${used} on ${trials.length} settings in ${seconds.toFixed(0)} s, and the grid ${gridTrials}; ` +
      `share ${percent(used / gridTrials)}, target 20% ${used <= gridTrials / 5 ? 'met' : 'MISSED'}`,
  )
  await compareOnRealEpochs(context, title, target, { choice, best })
}

const row: BenchRow = async (context) => {
  const { dataset, transforms } = photoConfig(context.photos())
  await benchTuner(context, 'Photos', { dataset, transforms }, LOCAL_GRID)

  const digits: ConfigInput['transforms'] = { image: [{ op: 'normalize', mean: [0.286], std: [0.353] }] }
  const fashion = { dataset: { path: context.fashionMnist() }, transforms: digits, batchSize: 256 }
  await benchTuner(context, 'Fashion-MNIST', fashion, LOCAL_GRID)

  const source = path.join(context.scratch, 'slow-source.mjs')
  writeFileSync(source, SLOW_SOURCE)
  await benchTuner(context, 'High latency', { dataset: { path: source, format: 'module' }, batchSize: 16 }, REMOTE_GRID)
}

export default row
