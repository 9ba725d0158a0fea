import { Zap } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import type { Adoption } from '../../../engine/adopt/types.js'
import { proofText, speedUpText } from '../../../engine/adopt/wording.js'
import type { WatchedRun } from '../../../engine/service/calls/watch.js'
import type { WatchedLoader } from '../../../engine/watch/report.js'
import { openPath, splitPath } from '../frame/opening.js'
import { call } from '../ipc.js'
import { showView } from '../store/index.js'
import { Notes } from '../tune/Notes.js'
import { Button, Callout, Dialog, ErrorState, ProgressBar, TextField, useQuery } from '../ui/index.js'
import { Snippet } from './Snippet.js'

function Outcome({ adoption }: { adoption: Adoption }): ReactNode {
  const { same, written, unsupported, reasons, lines, notes } = adoption
  if (unsupported.length > 0) {
    return (
      <>
        <Callout tone="warning">Nothing was written, because these cannot be carried over.</Callout>
        <dl className="watch-unsupported">
          {unsupported.map((name, at) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd className="muted">{reasons[at]}</dd>
            </div>
          ))}
        </dl>
      </>
    )
  }
  if (!same) {
    return <Callout tone="danger">Nothing was written, because the samples differ. {proofText(adoption)}</Callout>
  }
  const [headline, evidence] = speedUpText(adoption) ?? []
  return (
    <>
      <Callout tone={(adoption.speedUp ?? 0) < 1 ? 'warning' : 'success'}>
        <strong>{headline}</strong> {evidence} {proofText(adoption)}
      </Callout>
      <p>
        Saved {written.map((file) => splitPath(file).name).join(' and ')}. Put these lines in place of your DataLoader.
        The training loop stays as it is.
      </p>
      <Snippet name="the lines" text={lines.join('\n')} />
      <Notes notes={notes} />
    </>
  )
}

interface Props {
  run: WatchedRun
  loader: WatchedLoader
}

function AdoptDialog({ run, loader, onClose }: Props & { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState(loader.target ?? `${loader.source?.file ?? 'train.py'}:`)
  const [started, setStarted] = useState(loader.target !== null)
  const [attempt, setAttempt] = useState(0)
  const { data, error, progress, loading } = useQuery(started ? attempt : null, (work) =>
    call('watch.adopt', { run: run.id, target: typed }, work),
  )
  const cancelled = started && !loading && !data && !error
  useEffect(() => void (cancelled && onClose()), [cancelled, onClose])

  const start = (): void => {
    setAttempt(attempt + 1)
    setStarted(true)
  }
  const open = (): void => {
    openPath(data!.written[0])
    showView('Batches')
    onClose()
  }
  const actions = data?.same ? (
    <Button onPress={open}>Open the config</Button>
  ) : started ? (
    <Button onPress={onClose}>{loading ? 'Cancel' : 'Close'}</Button>
  ) : (
    <Button variant="primary" onPress={start}>
      Adopt
    </Button>
  )
  return (
    <Dialog title={`Adopt ${loader.name}`} width={600} onClose={onClose} actions={actions}>
      <div className="watch-stack">
        {!started && (
          <>
            <p>Name a global variable that holds this loader, or a function with no arguments that returns it.</p>
            <TextField
              label="FILE.py:NAME"
              labelPosition="top"
              width={560}
              value={typed}
              onChange={setTyped}
              onSubmit={start}
            />
          </>
        )}
        {loading && <ProgressBar {...(progress ?? { label: 'Starting', done: 0 })} />}
        {error && (
          <ErrorState error={error} actions={<Button onPress={() => setStarted(false)}>Name another…</Button>} />
        )}
        {data && <Outcome adoption={data} />}
      </div>
    </Dialog>
  )
}

export function AdoptButton(props: Props): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button icon={Zap} onPress={() => setOpen(true)}>
        Adopt…
      </Button>
      {open && <AdoptDialog {...props} onClose={() => setOpen(false)} />}
    </>
  )
}
