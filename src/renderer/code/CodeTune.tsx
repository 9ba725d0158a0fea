import { Flame, Play, Square } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { formatMs } from '../../../engine/errors/wording.js'
import type { TuneGoal } from '../../../engine/service/calls/tune.js'
import type { WatchedStep } from '../../../engine/tune/own/watched.js'
import { call } from '../ipc.js'
import { showError, useDataset, useViewActive } from '../store/index.js'
import { useSessionState } from '../store/session-state.js'
import { GoalBar } from '../tune/GoalBar.js'
import { Notes } from '../tune/Notes.js'
import { Outdated } from '../tune/Outdated.js'
import { RunsPanel } from '../tune/runs/RunsPanel.js'
import { PythonChoice } from '../tune/search/SearchOptions.js'
import { TrialTable } from '../tune/search/TrialTable.js'
import { parseCounts, whatChanged } from '../tune/settings.js'
import { forgetResults, setGoal, setList, startSearch, stopJob, useTune } from '../tune/store.js'
import {
  Button,
  Callout,
  EmptyState,
  ErrorState,
  LoadingState,
  ProgressBar,
  ScrollArea,
  Segmented,
  TextField,
  Toolbar,
  useQuery,
} from '../ui/index.js'
import { Arguments } from './Arguments.js'

const PANELS = ['DataLoader', 'Runs'] as const

const goalOf = ({ stepMs }: WatchedStep): Partial<TuneGoal> => ({
  stepMs: Math.min(600_000, Math.max(0.1, Number(stepMs.toFixed(1)))),
  flatOut: false,
})

/** The step of the latest watched run. Each run sets the goal once, and the user may then change it. */
function useWatchedStep(hasGoal: boolean): WatchedStep | undefined {
  const active = useViewActive('Tune')
  const [taken, setTaken] = useSessionState('watched step', '')
  const step =
    useQuery(active ? 'step' : null, (options) => call('tune.watchedStep', undefined, options)).data ?? undefined
  useEffect(() => {
    if (!step || !hasGoal || step.startedAt === taken) return
    setTaken(step.startedAt)
    setGoal(goalOf(step))
  }, [step, hasGoal, taken, setTaken])
  return step
}

function Results({ goal, onRetry }: { goal: TuneGoal; onRetry?: () => void }): ReactNode {
  const dataset = useDataset()
  const search = useTune(({ searches }) => searches.pytorch)
  const running = useTune(({ job }) => job !== undefined)
  if (!search) {
    return (
      <EmptyState icon={Flame} title="Tune your own DataLoader">
        Times it at each num_workers, prefetch_factor and persistent_workers, and gives the cheapest arguments that keep
        up. For your real step time, run your script once with <code>batchscope watch</code>.
      </EmptyState>
    )
  }
  const { result, progress, error, measured } = search
  if (error && error.code !== 'ABORTED')
    return <ErrorState title="The search stopped" error={error} onRetry={onRetry} />
  const trials = result?.trials ?? progress?.trials ?? []
  return (
    <>
      {running && (
        <ProgressBar
          label={`${progress?.label ?? 'Starting'} (seconds used)`}
          done={Math.round((progress?.done ?? 0) / 1000)}
          total={progress && progress.total / 1000}
        />
      )}
      {error && !running && <Callout tone="info">Cancelled.</Callout>}
      {result && (
        <>
          <Outdated changed={whatChanged(measured, { ...dataset, goal }, [])} />
          <div role="status" aria-label="Recommendation">
            <Callout tone={result.choice.keepsUp === false ? 'warning' : 'success'}>{result.reason}</Callout>
          </div>
          <Arguments result={result} />
        </>
      )}
      {trials.length > 0 && <TrialTable kind="pytorch" trials={trials} result={result} />}
      {result && <Notes notes={result.notes} />}
    </>
  )
}

/** Tune, for the user's own DataLoader. */
export function CodeTune(): ReactNode {
  const dataset = useDataset()
  const [panel, setPanel] = useState<(typeof PANELS)[number]>('DataLoader')
  const goal = useTune((state) => state.goal)
  const typed = useTune(({ lists }) => lists.batchSizes)
  const running = useTune(({ job }) => job !== undefined)
  const watched = useWatchedStep(goal !== undefined)

  useEffect(() => {
    call('tune.load').then(
      (loaded) => useTune.setState(({ goal: held }) => ({ ...loaded, goal: held ?? loaded.goal })),
      showError,
    )
    return forgetResults
  }, [])

  if (!goal) return <LoadingState label="Loading" />
  const { batchSize } = dataset.code!
  const batchSizes = batchSize === null ? [] : parseCounts(typed, 1, 2 ** 24)
  const isWatched = watched && !goal.flatOut && goal.stepMs === goalOf(watched).stepMs
  const stepBatchSize = isWatched ? watched.batchSize : undefined
  const start = batchSizes && (() => void startSearch({ kind: 'pytorch', batchSizes, stepBatchSize }, dataset, goal))
  return (
    <>
      <Toolbar label="Tune">
        <Segmented label="Tool" options={PANELS} value={panel} onChange={setPanel} />
        <span className="spacer" />
        <Button
          variant={running ? 'secondary' : 'primary'}
          icon={running ? Square : Play}
          isDisabled={!running && !start}
          onPress={running ? stopJob : start}
        >
          {running ? 'Cancel' : 'Tune DataLoader'}
        </Button>
      </Toolbar>
      {panel === 'DataLoader' && <GoalBar goal={goal} forSearch />}
      <ScrollArea key={panel} label="Results" className="tune-body">
        {panel === 'Runs' ? (
          <RunsPanel />
        ) : (
          <>
            <div className="code-options">
              {batchSize !== null && (
                <TextField
                  label="Batch sizes to try"
                  {...{ placeholder: `Only ${batchSize}`, width: 110, value: typed }}
                  onChange={(text) => setList('batchSizes', text)}
                />
              )}
              <PythonChoice />
            </div>
            {!batchSizes && (
              <span className="tune-problem" role="alert">
                Give up to 16 whole numbers, such as 32, 64.
              </span>
            )}
            {watched && (
              <Callout
                tone="info"
                actions={!isWatched && !running && <Button onPress={() => setGoal(goalOf(watched))}>Use it</Button>}
              >
                A step took {formatMs(watched.stepMs)} when {watched.loader} was watched, on{' '}
                {new Date(watched.startedAt).toLocaleString()}.
              </Callout>
            )}
            <Results goal={goal} onRetry={start} />
          </>
        )}
      </ScrollArea>
    </>
  )
}
