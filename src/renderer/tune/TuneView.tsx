import { Play, Square } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { call } from '../ipc.js'
import { showError, useDataset } from '../store/index.js'
import { Button, LoadingState, ScrollArea, Segmented, Toolbar } from '../ui/index.js'
import { GoalBar } from './GoalBar.js'
import { LivePanel, SaveTraceButton } from './live/LivePanel.js'
import { RunsPanel } from './runs/RunsPanel.js'
import { requestFor } from './search/request.js'
import { SearchPanel } from './search/SearchPanel.js'
import {
  followLive,
  forgetErrors,
  forgetResults,
  startLive,
  startSearch,
  stopJob,
  useTune,
  type JobKind,
} from './store.js'
import './TuneView.css'

const PANELS = [
  { value: 'live', label: 'Live' },
  { value: 'auto', label: 'Auto-tune' },
  { value: 'sweep', label: 'Sweep' },
  { value: 'devices', label: 'Devices' },
  { value: 'pytorch', label: 'PyTorch' },
  { value: 'runs', label: 'Runs' },
] as const

const ACTIONS: Record<JobKind, string> = {
  live: 'Run',
  auto: 'Auto-tune',
  sweep: 'Sweep',
  devices: 'Time both devices',
  pytorch: 'Measure PyTorch',
}

/** Starts the panel's job, or stops it. It stays one element, so that it keeps the focus. */
function JobButton({ kind, start }: { kind: JobKind; start?: () => void }): ReactNode {
  const running = useTune(({ job }) => job?.kind === kind)
  return (
    <Button
      variant={running ? 'secondary' : 'primary'}
      icon={running ? Square : Play}
      isDisabled={!running && !start}
      onPress={running ? stopJob : start}
    >
      {running ? (kind === 'live' ? 'Stop' : 'Cancel') : ACTIONS[kind]}
    </Button>
  )
}

export function TuneView(): ReactNode {
  const dataset = useDataset()
  const [panel, setPanel] = useState<(typeof PANELS)[number]['value']>('live')
  const goal = useTune((state) => state.goal)
  const lists = useTune((state) => state.lists)
  const running = useTune(({ job }) => job?.kind)

  useEffect(() => {
    call('tune.load').then((loaded) => useTune.setState(loaded), showError)
    return forgetResults
  }, [])

  useEffect(() => {
    if (running === 'live' && goal) followLive({ ...dataset, goal })
  }, [running, dataset, goal])

  useEffect(forgetErrors, [dataset.revision])

  if (!goal) return <LoadingState label="Loading" />
  const request = panel === 'live' || panel === 'runs' ? undefined : requestFor(panel, lists)
  const search = request && (() => void startSearch(request, dataset, goal))
  return (
    <>
      <Toolbar label="Tune">
        <Segmented label="Tool" options={PANELS} value={panel} onChange={setPanel} />
        <div className="tune-actions">
          {running && running !== panel && (
            <Button variant="quiet" icon={Square} onPress={stopJob}>
              Stop {running === 'live' ? 'live run' : 'search'}
            </Button>
          )}
          {panel === 'live' && <SaveTraceButton />}
          {panel !== 'runs' && <JobButton kind={panel} start={panel === 'live' ? () => void startLive() : search} />}
        </div>
      </Toolbar>
      {panel !== 'runs' && <GoalBar goal={goal} forSearch={panel !== 'live'} />}
      <ScrollArea key={panel} label="Results" className="tune-body">
        {panel === 'live' ? (
          <LivePanel goal={goal} />
        ) : panel === 'runs' ? (
          <RunsPanel />
        ) : (
          <SearchPanel kind={panel} goal={goal} onRetry={search} />
        )}
      </ScrollArea>
    </>
  )
}
