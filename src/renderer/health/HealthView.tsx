import { Download, HeartPulse, RefreshCw, ScanSearch, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import type { HealthReport } from '../../../engine/inspect/health/report/report.js'
import { call } from '../ipc.js'
import { editWithUndo, restoreSamples, showError, showToast, useExcluded, useSource } from '../store/index.js'
import { Badge, Button, EmptyState, ErrorState, LoadingState, Menu, Toolbar } from '../ui/index.js'
import { Findings } from './Findings.js'
import { cancelScan, startScan, useScan, type ScanState } from './use-scan.js'
import './HealthView.css'

const SCAN_TIME = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' })

function save(format: 'json' | 'csv'): void {
  call('health.save', format).then(
    (file) => file && showToast({ tone: 'success', message: `Saved ${file}` }),
    showError,
  )
}

function Coverage({
  report: { complete, scanned, total, kinds },
  at,
}: {
  report: HealthReport
  at?: string
}): ReactNode {
  const findings = kinds.reduce((sum, { count }) => sum + count, 0)
  const covered = complete ? `all ${plural(total, 'sample')}` : `${formatCount(scanned)} of ${plural(total, 'sample')}`
  return (
    <>
      {!complete && <Badge tone="warning">Partial scan</Badge>}
      <span>
        Scanned {covered}
        {findings > 0 && `: ${plural(findings, 'finding')}`}
      </span>
      {at && <span className="muted">{SCAN_TIME.format(new Date(at))}</span>}
      {!complete && <span className="muted">Near duplicates and classes were not checked</span>}
    </>
  )
}

function Body({ state }: { state: ScanState }): ReactNode {
  switch (state.phase) {
    case 'idle':
      return (
        <EmptyState icon={HeartPulse} title="Find what would break a run">
          A scan decodes every sample of every split. It looks for broken files, duplicates, leaks between splits,
          conflicting labels, outliers and missing classes, and changes nothing on disk.
        </EmptyState>
      )
    case 'scanning':
      return <LoadingState label="Scanning" progress={state.progress} />
    case 'failed':
      return <ErrorState title="The scan failed" error={state.error} />
    case 'done':
      return <Findings report={state.report} />
  }
}

export function HealthView(): ReactNode {
  const splits = Object.values(useSource().splits)
  const excluded = useExcluded()
  const state = useScan()
  const start = (): void => void startScan()
  const restoreAll = (): void =>
    editWithUndo(`Restored ${plural(excluded.size, 'sample')}`, () => restoreSamples([...excluded]))
  const total = splits.reduce((sum, { length }) => sum + length, 0)
  const action = {
    idle: { icon: ScanSearch, children: 'Scan dataset', onPress: start },
    scanning: { icon: Square, children: 'Cancel', onPress: cancelScan },
    failed: { icon: RefreshCw, children: 'Scan again', onPress: start },
    done: { icon: RefreshCw, children: 'Scan again', onPress: start },
  }[state.phase]
  return (
    <>
      <Toolbar label="Health">
        {/* One button through every phase, so that it keeps the focus. */}
        <Button variant={state.phase === 'idle' ? 'primary' : 'secondary'} {...action} />
        <div className="health-status" role="status">
          {state.phase === 'done' ? (
            <Coverage report={state.report} at={state.at} />
          ) : (
            <span className="muted">
              {plural(total, 'sample')} in {plural(splits.length, 'split')}
            </span>
          )}
        </div>
        <span className="spacer" />
        {excluded.size > 0 && (
          <Menu actions={[{ label: 'Restore every excluded sample', run: restoreAll }]}>
            <Button variant="quiet">{formatCount(excluded.size)} excluded</Button>
          </Menu>
        )}
        <Menu
          actions={[
            { label: 'Save as JSON…', run: () => save('json') },
            { label: 'Save as CSV…', run: () => save('csv') },
          ]}
        >
          <Button icon={Download} isDisabled={state.phase !== 'done'}>
            Save report
          </Button>
        </Menu>
      </Toolbar>
      <Body state={state} />
    </>
  )
}
