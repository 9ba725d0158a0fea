import { mainLoader } from '../../watch/report.js'
import type { WatchedRun } from '../calls/watch.js'
import type { RunRecord } from '../tune/history.js'
import { titleOf } from './watched-runs.js'

/** A run that has ended, as Runs lists it: by its main loader. */
export function watchRecords({ id, state, report }: WatchedRun): RunRecord[] {
  const loader = mainLoader(report)
  if (!loader || state === 'live') return []
  const { samplesPerSecond, waitShare, cpuCores, memoryBytes, points, verdict, numWorkers: workers } = loader
  const rates = [samplesPerSecond, ...points.map((point) => point.samplesPerSecond * loader.ranks.length)]
  const prefetch = workers * (loader.prefetchFactor ?? 0)
  return [
    {
      ...{ id, at: report.startedAt, kind: 'watch', dataset: titleOf(report), split: loader.name },
      ...{ samplesPerSecond, waitShare, cpuCores, memoryBytes, stageMs: null },
      stepMs: Number(loader.stepMs.toPrecision(3)),
      settings: { batchSize: loader.batchSize ?? 1, workers, prefetch, cache: 'none', device: 'cpu' },
      spread: [Math.min(...rates), Math.max(...rates)],
      conclusion: `${verdict.headline} ${verdict.evidence}`,
      series: points.map((point, at) => [point.seconds, rates[at + 1]]),
    },
  ]
}
