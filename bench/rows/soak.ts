import { parseConfig } from '../../engine/config/parse.js'
import { formatCount } from '../../engine/errors/wording.js'
import { openSource, selectSplit } from '../../engine/formats/open.js'
import { median } from '../../engine/tune/measure/median.js'
import { withApp } from '../app.js'
import type { BenchRow } from '../row.js'
import { soak, type Reading } from '../soak.js'

const PARTS = 5

const soakRow: BenchRow = async (context) => {
  const datasets = await Promise.all(
    [context.fashionMnist(), context.photos()].map(async (path) => {
      const source = await openSource(parseConfig({ version: 1, dataset: { path } }).dataset)
      return { path, length: selectSplit(source).description.length }
    }),
  )
  const plan = {
    datasets,
    changesPerSwitch: 10,
    ...(context.quick ? { switches: 10, minutes: 0 } : { switches: 50, minutes: 20 }),
  }
  const { readings, longestStallMs, stale } = await withApp(context, context.photos(), (app) => soak(app, plan))
  const byPart = (measure: (reading: Reading) => number): string =>
    Array.from({ length: PARTS }, (_, part) =>
      readings.slice((part * plan.switches) / PARTS, ((part + 1) * plan.switches) / PARTS),
    )
      .map((part) => formatCount(Math.round(median(part.map(measure)))))
      .join(', ')
  context.report(
    `${plan.minutes} minutes, ${plan.switches * plan.changesPerSwitch} config changes and ${plan.switches} dataset switches; medians of each fifth`,
    [
      `memory of all processes (PSS): ${byPart(({ memoryBytes }) => memoryBytes / 2 ** 20)} MiB`,
      `threads: ${byPart(({ threads }) => threads)}; open files: ${byPart(({ files }) => files)}`,
      `longest stall of the main process: ${longestStallMs.toFixed(0)} ms, target 100 ms ${longestStallMs <= 100 ? 'met' : 'MISSED'}`,
      `stale batches: ${[stale.length, ...stale].join('\n    ')}`,
    ].join('\n  '),
  )
}

export default soakRow
