import { CircleHelp, Gauge, Radar } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { plural } from '../../../engine/errors/wording.js'
import { OPENED_REPORT, type WatchedIndex, type WatchedRun } from '../../../engine/service/calls/watch.js'
import { mainLoader, type WatchedLoader } from '../../../engine/watch/report.js'
import { openPath, splitPath } from '../frame/opening.js'
import { call } from '../ipc.js'
import { showView, useViewActive } from '../store/index.js'
import { timeText } from '../tune/runs/wording.js'
import { Badge, Button, Dialog, EmptyState, ErrorState, IconButton, Select, Toolbar, useQuery } from '../ui/index.js'
import { HowToWatch } from './HowToWatch.js'
import { LoaderReport } from './LoaderReport.js'
import { showRun, useWatch } from './store.js'
import './WatchView.css'

const STATES = {
  live: <Badge tone="success">Live</Badge>,
  finished: <Badge>Finished</Badge>,
  stopped: <Badge tone="warning">Stopped early</Badge>,
}

function RunChoice({ index: { ids, opened }, id }: { index: WatchedIndex; id: string }): ReactNode {
  const { latest: runs = [] } = useQuery(ids, () => call('watch.runs'))
  const options = [
    ...(opened ? [{ value: OPENED_REPORT, label: splitPath(opened.file).name }] : []),
    ...runs.map((run) => ({ value: run.id, label: `${run.title} · ${timeText({ at: run.startedAt })}` })),
  ]
  return <Select label="Run" labelPosition="hidden" width={220} options={options} value={id} onChange={showRun} />
}

function HelpButton(): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <>
      <IconButton label="How to watch a script" icon={CircleHelp} onPress={() => setOpen(true)} />
      {open && (
        <Dialog title="Watch your training script" onClose={() => setOpen(false)}>
          <HowToWatch />
        </Dialog>
      )}
    </>
  )
}

function TuneButton({ target }: { target: string }): ReactNode {
  const tune = (): void => {
    openPath(target)
    showView('Tune')
  }
  return (
    <Button variant="quiet" icon={Gauge} onPress={tune}>
      Open and tune
    </Button>
  )
}

function settingsText({ batchSize, numWorkers, ranks }: WatchedLoader): string {
  const parts = [batchSize && `batch ${batchSize}`, plural(numWorkers, 'worker')]
  return [...parts, ranks.length > 1 && plural(ranks.length, 'rank')].filter(Boolean).join(', ')
}

function NoLoader({ state }: WatchedRun): ReactNode {
  return (
    <EmptyState icon={Radar} title={state === 'live' ? 'Waiting for the first batch' : 'No batch was loaded'}>
      {state === 'live' ? 'The script has started.' : 'The script ended before it had iterated a DataLoader.'}
    </EmptyState>
  )
}

function RunView({ index, id }: { index: WatchedIndex; id: string }): ReactNode {
  // Behind another view nothing is read or drawn, so that the training loses no CPU to it.
  const key = useViewActive('Watch') ? [id, id === OPENED_REPORT && index.opened?.count] : null
  const [run, setRun] = useState<WatchedRun>()
  const { error, retry } = useQuery(key, ({ signal }) => call('watch.show', id, { signal, onProgress: setRun }))
  const [name, setName] = useState<string>()
  const shown = !error && run?.id === id ? run : undefined
  const loaders = shown?.report.loaders ?? []
  const loader = loaders.find((each) => each.name === name) ?? (shown && mainLoader(shown.report))
  const settings = [shown?.elsewhere && `on ${shown.elsewhere}`, loader && settingsText(loader)]
    .filter(Boolean)
    .join(', ')
  return (
    <>
      <Toolbar label="Watch">
        <RunChoice index={index} id={id} />
        {loader && (
          <Select
            label="Loader"
            labelPosition="hidden"
            width={150}
            options={loaders.map((each) => each.name)}
            value={loader.name}
            onChange={setName}
          />
        )}
        {shown && STATES[shown.state]}
        <span className="watch-settings muted truncate" title={settings}>
          {settings}
        </span>
        {loader?.target && <TuneButton target={loader.target} />}
        <HelpButton />
      </Toolbar>
      {error && <ErrorState title="Cannot show this run" error={error} onRetry={retry} />}
      {shown &&
        (loader ? <LoaderReport key={id} run={shown} loader={loader} onLoader={setName} /> : <NoLoader {...shown} />)}
    </>
  )
}

export function WatchView(): ReactNode {
  const { index, chosen } = useWatch()
  if (!index) return null
  const ids = [...index.ids, ...(index.opened ? [OPENED_REPORT] : [])]
  const id = ids.find((each) => each === chosen) ?? ids.at(0)
  if (id) return <RunView index={index} id={id} />
  return (
    <EmptyState icon={Radar} title="Why does your training wait?">
      <HowToWatch />
    </EmptyState>
  )
}
