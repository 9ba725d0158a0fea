import { Copy, FolderDown } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ExportFile, ExportTarget } from '../../../engine/export/types.js'
import type { ExportPreview } from '../../../engine/service/calls/export.js'
import { withOpsNumbered } from '../../../engine/errors/op-numbers.js'
import { call } from '../ipc.js'
import { showError, showToast, showView, useDataset, useViewActive } from '../store/index.js'
import { useWorkspace } from '../store/workspace.js'
import { useSessionState } from '../store/session-state.js'
import { Button, Callout, ErrorState, LoadingState, Segmented, Toolbar, useQuery } from '../ui/index.js'
import { CodePreview } from './CodePreview.js'
import './ExportView.css'
import { TARGETS, type TargetSummary } from './targets.js'

async function save(target: ExportTarget): Promise<void> {
  const folder = await call('export.save', target)
  if (folder !== undefined) showToast({ tone: 'success', message: `Exported to ${folder}` })
}

async function copy({ name, text }: ExportFile): Promise<void> {
  await call('app.copyText', text)
  showToast({ tone: 'success', message: `Copied ${name}` })
}

function Summary({ promise, needs, usage }: TargetSummary): ReactNode {
  const ownSplit = useWorkspace(
    ({ config, status }) => config?.dataset.split ?? (status.phase === 'ready' ? status.dataset.defaultSplit : ''),
  )
  return (
    <dl className="export-summary">
      <dt>Gives</dt>
      <dd>{promise}</dd>
      <dt>Split</dt>
      <dd>{ownSplit}, unless the script is asked for another</dd>
      <dt>Needs</dt>
      <dd>{needs}</dd>
      <dt>Use</dt>
      <dd className="mono">{usage}</dd>
    </dl>
  )
}

function NotMeasured({ tuning, tunedStepMs, stepMs }: ExportPreview & { stepMs: number }): ReactNode {
  if (tuning === 'given' || (tuning === 'measured' && tunedStepMs === stepMs)) return null
  const state = {
    none: 'are not measured on PyTorch yet',
    outdated: 'are not measured for this batch size and pipeline',
    measured: 'were measured for another step time',
  }[tuning]
  const toTune = (
    <Button size="small" onPress={() => showView('Tune')}>
      Open Tune
    </Button>
  )
  return (
    <Callout tone="info" actions={toTune}>
      num_workers and prefetch_factor {state}.
    </Callout>
  )
}

function Files({ files, stale }: { files: ExportFile[]; stale: boolean }): ReactNode {
  const [chosen, setChosen] = useState('')
  const names = files.map(({ name }) => name).filter((name) => !name.includes('/'))
  const file = files.find(({ name }) => name === chosen) ?? files[0]
  return (
    <div className="export-files" aria-busy={stale}>
      <Toolbar label="Files">
        <Segmented label="File" options={names} value={file.name} onChange={setChosen} />
        <span className="spacer" />
        <Button icon={Copy} isDisabled={stale} onPress={() => void copy(file).catch(showError)}>
          Copy
        </Button>
      </Toolbar>
      <CodePreview key={file.name} file={file} />
    </div>
  )
}

export function ExportView(): ReactNode {
  const { revision } = useDataset()
  const active = useViewActive('Export')
  const [target, setTarget] = useSessionState<ExportTarget>('export target', 'node')
  const preview = useQuery(active ? [revision, target] : null, async (options) => {
    const { goal } = await call('tune.load')
    return { target, stepMs: goal.flatOut ? 0 : goal.stepMs, ...(await call('export.preview', target, options)) }
  })
  const shown = preview.error || preview.latest?.target !== target ? undefined : preview.latest
  const refused = preview.error?.code === 'EXPORT_UNSUPPORTED'
  return (
    <>
      <Toolbar label="Export">
        <Segmented<ExportTarget> label="Target" options={TARGETS} value={target} onChange={setTarget} />
        <span className="spacer" />
        <Button
          variant="primary"
          icon={FolderDown}
          isDisabled={preview.error !== undefined}
          onPress={() => void save(target).catch(showError)}
        >
          Save to folder…
        </Button>
      </Toolbar>
      <div className="export-body">
        <Summary {...TARGETS.find(({ value }) => value === target)!} />
        {shown && target === 'pytorch' && <NotMeasured {...shown} />}
        {shown?.warnings.map((warning) => (
          <Callout key={warning} tone="warning">
            {withOpsNumbered(warning)}
          </Callout>
        ))}
        {shown && <Files files={shown.files} stale={preview.loading} />}
        {!shown && !preview.error && <LoadingState label="Writing the export" />}
        {preview.error && (
          <ErrorState
            error={preview.error}
            title={refused ? 'This config needs the engine' : 'Cannot export this config'}
            onRetry={refused ? undefined : preview.retry}
            actions={refused && <Button onPress={() => setTarget('python')}>Export to Python</Button>}
          />
        )}
      </div>
    </>
  )
}
