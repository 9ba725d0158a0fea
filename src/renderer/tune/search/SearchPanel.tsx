import { Check, Cpu, Flame, Grid3x3, WandSparkles, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TuneGoal } from '../../../../engine/service/calls/tune.js'
import type { Trial, TuneResult } from '../../../../engine/tune/search/types.js'
import { editSettings, useDataset } from '../../store/index.js'
import { Button, Callout, EmptyState, ErrorState, ProgressBar } from '../../ui/index.js'
import { Notes } from '../Notes.js'
import { Outdated } from '../Outdated.js'
import { isInForce, whatChanged } from '../settings.js'
import { useTune, type SearchKind, type SearchState } from '../store.js'
import { DeviceCards } from './DeviceCards.js'
import { EngineChart } from './EngineChart.js'
import { HeatMap } from './HeatMap.js'
import { MemoryChart } from './MemoryChart.js'
import { changesFor, VARIED } from './recommendation.js'
import { SearchOptions } from './SearchOptions.js'
import { TrialTable } from './TrialTable.js'

const INTRODUCTIONS: Record<SearchKind, [LucideIcon, string, string]> = {
  auto: [
    WandSparkles,
    'Find the cheapest settings that keep up',
    'Auto-tune predicts workers, prefetch, cache and collate device from measured stage costs, then confirms them with short, repeated trials.',
  ],
  sweep: [Grid3x3, 'Map workers against prefetch', 'A sweep measures every pair that fits the memory budget.'],
  devices: [
    Cpu,
    'CPU or WebGPU?',
    "Times both collate devices on this pipeline, with the config's workers and prefetch.",
  ],
  pytorch: [
    Flame,
    'Measure PyTorch itself',
    "What suits our threads does not carry over to PyTorch's processes. This runs the plain PyTorch export, sweeps num_workers and prefetch_factor, and gives the result to that export.",
  ],
}

function Conclusion({ search, result, goal }: { search: SearchState; result: TuneResult; goal: TuneGoal }): ReactNode {
  const dataset = useDataset()
  const {
    request: { kind },
    measured,
  } = search
  const changes = changesFor(kind, result, measured, dataset)
  const changed = whatChanged(measured, { ...dataset, goal }, VARIED[kind], changes)
  const applied = isInForce(changes, dataset.settings)
  const apply = measured.split === dataset.split && !(changed && applied) && (
    <Button icon={applied ? Check : undefined} isDisabled={applied} onPress={() => editSettings(changes)}>
      {applied ? (kind === 'pytorch' ? 'In the export' : 'Applied') : 'Apply'}
    </Button>
  )
  return (
    <>
      <Outdated changed={changed} />
      <div role="status" aria-label="Recommendation">
        <Callout tone={changed ? 'info' : result.choice.keepsUp === false ? 'warning' : 'success'} actions={apply}>
          {changed && 'Before the change: '}
          {result.reason}
        </Callout>
      </div>
    </>
  )
}

function Findings({
  search: { request, result, measured },
  trials,
}: {
  search: SearchState
  trials: Trial[]
}): ReactNode {
  const needed = result?.neededSamplesPerSecond ?? null
  return (
    <>
      {request.kind === 'sweep' && (
        <div className="tune-pair">
          <HeatMap {...request} split={measured.split} trials={trials} choice={result?.choice} />
          <MemoryChart trials={trials} needed={needed} />
        </div>
      )}
      {request.kind === 'pytorch' && (
        <EngineChart trials={trials} engineTrials={result?.engineTrials ?? []} needed={needed} />
      )}
      {request.kind === 'devices' && <DeviceCards trials={trials} />}
      {request.kind !== 'devices' && <TrialTable kind={request.kind} trials={trials} result={result} />}
      {request.kind === 'auto' && trials.some((trial) => trial.deviceTimes) && <DeviceCards trials={trials} />}
    </>
  )
}

export function SearchPanel({
  kind,
  goal,
  onRetry,
}: {
  kind: SearchKind
  goal: TuneGoal
  onRetry?: () => void
}): ReactNode {
  const search = useTune(({ searches }) => searches[kind])
  const running = useTune(({ job }) => job?.kind === kind)
  const [icon, title, text] = INTRODUCTIONS[kind]
  const { result, progress, error } = search ?? {}
  const trials = result?.trials ?? progress?.trials ?? []
  const failed = error && error.code !== 'ABORTED'
  return (
    <>
      <SearchOptions kind={kind} />
      {!search && <EmptyState {...{ icon, title }}>{text}</EmptyState>}
      {running && (
        <ProgressBar
          label={`${progress?.label ?? 'Starting'} (seconds used)`}
          done={Math.round((progress?.done ?? 0) / 1000)}
          total={progress && progress.total / 1000}
        />
      )}
      {failed && <ErrorState title="The search stopped" error={error} onRetry={onRetry} />}
      {error && !failed && !running && <Callout tone="info">Cancelled. Nothing was changed.</Callout>}
      {search && result && <Conclusion {...{ search, result, goal }} />}
      {search && !failed && trials.length > 0 && <Findings search={search} trials={trials} />}
      {result && <Notes notes={result.notes} />}
    </>
  )
}
