import type { ReactNode } from 'react'
import { figure, formatBytes, percent } from '../../../../engine/errors/wording.js'
import type { Trial, TuneResult } from '../../../../engine/tune/search/types.js'
import { Badge, Section } from '../../ui/index.js'
import type { SearchKind } from '../store.js'

export function trialKey({ batchSize, workers, prefetch, cache, device, persistent }: Trial): string {
  return [batchSize, workers, prefetch, cache, device, persistent].join()
}

function Outcome({ trial, tied }: { trial: Trial; tied: boolean }): ReactNode {
  if (trial.deviceTimes?.adapter.software) return <Badge tone="warning">Software</Badge>
  if (trial.keepsUp) return <Badge tone="success">Keeps up</Badge>
  if (trial.keepsUp === false) {
    return <Badge>{trial.waitShare < 0.01 ? 'No headroom' : `Waits ${percent(trial.waitShare)}`}</Badge>
  }
  return trial.tiedWithBest && <Badge tone="success">{tied ? 'Tie' : 'Fastest'}</Badge>
}

export function TrialTable({
  kind,
  trials,
  result,
}: {
  kind: SearchKind
  trials: Trial[]
  result?: TuneResult
}): ReactNode {
  const needed = result?.neededSamplesPerSecond ?? 0
  const most = Math.max(needed, ...trials.flatMap((trial) => trial.repeats))
  const along = (rate: number): string => `${(100 * rate) / most}%`
  const tied = trials.filter((trial) => trial.tiedWithBest).length > 1
  const onPyTorch = kind === 'pytorch'
  const withBatchSizes = new Set(trials.map((trial) => trial.batchSize)).size > 1
  const withPersistence = trials.some((trial) => trial.persistent !== undefined)
  return (
    <Section
      title="Trials"
      detail={`Each runs flat out, to show its headroom${needed ? ` over the ${figure(needed)} needed` : ''}`}
    >
      <table className="tune-table">
        <thead>
          <tr>
            {withBatchSizes && <th>Batch</th>}
            <th>{onPyTorch ? 'num_workers' : 'Workers'}</th>
            <th>{onPyTorch ? 'prefetch_factor' : 'Prefetch'}</th>
            {withPersistence && <th>persistent</th>}
            {!onPyTorch && <th>Cache</th>}
            <th>Samples/s</th>
            <td className="tune-roomy" />
            <th className="tune-roomy">Spread</th>
            <th className="tune-roomy">Cores</th>
            <th>Memory</th>
            <th>Outcome</th>
          </tr>
        </thead>
        <tbody>
          {trials.map((trial) => {
            const [low, high] = [Math.min(...trial.repeats), Math.max(...trial.repeats)]
            const chosen = result !== undefined && trialKey(result.choice) === trialKey(trial)
            return (
              <tr key={trialKey(trial)} aria-current={chosen}>
                {withBatchSizes && <td>{trial.batchSize}</td>}
                <td>{trial.workers}</td>
                <td>{onPyTorch && trial.workers === 0 ? '–' : trial.prefetch}</td>
                {withPersistence && <td>{trial.workers === 0 ? '–' : trial.persistent ? 'True' : 'False'}</td>}
                {!onPyTorch && (
                  <td className="tune-wrap">
                    {trial.cache}
                    {trial.cacheShare > 0 && trial.cacheShare < 1 && ` ${percent(trial.cacheShare)}`}
                    {trial.device === 'webgpu' && ', WebGPU'}
                  </td>
                )}
                <td>{figure(trial.samplesPerSecond)}</td>
                <td className="tune-rate-cell tune-roomy">
                  <div className="tune-rate" aria-hidden>
                    <span className="tune-rate-bar" style={{ width: along(trial.samplesPerSecond) }} />
                    {high > low && (
                      <span className="tune-rate-spread" style={{ left: along(low), width: along(high - low) }} />
                    )}
                    {needed > 0 && <span className="tune-rate-needed" style={{ left: along(needed) }} />}
                  </div>
                </td>
                <td className="muted tune-roomy">
                  {trial.repeats.length > 1 ? `${figure(low)}–${figure(high)}` : 'one trial'}
                </td>
                <td className="tune-roomy">{trial.cpuCores.toFixed(2)}</td>
                <td>{formatBytes(trial.memoryBytes)}</td>
                <td>
                  <Outcome trial={trial} tied={tied} />
                </td>
              </tr>
            )
          })}
        </tbody>
      </table>
    </Section>
  )
}
