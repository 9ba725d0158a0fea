import { Activity, Download } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { figure, formatCount } from '../../../../engine/errors/wording.js'
import type { TuneGoal } from '../../../../engine/service/calls/tune.js'
import type { Assessment, Summary } from '../../../../engine/tune/measure/types.js'
import { call } from '../../ipc.js'
import { showError, showToast, useDataset, useViewActive } from '../../store/index.js'
import { Button, Callout, EmptyState, ErrorState } from '../../ui/index.js'
import { Notes } from '../Notes.js'
import { Outdated } from '../Outdated.js'
import { whatChanged } from '../settings.js'
import { StageBar } from '../StageBar.js'
import { startLive, useTune, type LiveState } from '../store.js'
import { Tracks } from './Tracks.js'

export function SaveTraceButton(): ReactNode {
  const recorded = useTune(({ live }) => Boolean(live?.points.length))
  const save = async (): Promise<void> => {
    const file = await call('tune.saveTrace')
    if (file) showToast({ tone: 'success', message: `Saved the trace, which Perfetto opens.\n${file}` })
  }
  return (
    <Button variant="quiet" icon={Download} isDisabled={!recorded} onPress={() => void save().catch(showError)}>
      Save trace
    </Button>
  )
}

function Phases({ assessment: { phases }, epoch = 0 }: { assessment: Assessment; epoch?: number }): ReactNode {
  const rate = (phase: Summary | null): string => (phase ? `${figure(phase.samplesPerSecond)} samples/s` : '–')
  const items = {
    'Warm-up': phases.warmUpSeconds === null ? '–' : `${phases.warmUpSeconds.toFixed(2)} s`,
    // A rate needs two batches, and the first is the warm-up.
    'First epoch': phases.steady && !phases.firstEpoch ? 'too short to time' : rate(phases.firstEpoch),
    'Steady state': rate(phases.steady),
    'Now in epoch': formatCount(epoch),
  }
  return (
    <ul className="tune-legend" aria-label="Phases">
      {Object.entries(items).map(([name, value]) => (
        <li key={name}>
          <span className="muted">{name}</span> {value}
        </li>
      ))}
    </ul>
  )
}

function VerdictCallout({ live, goal, running }: { live: LiveState; goal: TuneGoal; running: boolean }): ReactNode {
  const dataset = useDataset()
  const { assessment, measured } = live
  const changed = !running && measured ? whatChanged(measured, { ...dataset, goal }, ['ranks']) : undefined
  if (changed) return <Outdated changed={changed} />
  if (!assessment) return <Callout tone="info">{running ? 'Measuring…' : 'Stopped too soon for a verdict.'}</Callout>
  const { verdict, stepMs } = assessment
  return (
    <Callout tone={stepMs === 0 ? 'info' : verdict.bottleneck === 'consumer' ? 'success' : 'warning'}>
      <strong>{verdict.headline}</strong> {verdict.evidence} {verdict.nextStep}
    </Callout>
  )
}

export function LivePanel({ goal }: { goal: TuneGoal }): ReactNode {
  // Behind another view nothing is drawn, so that the run loses no CPU to it.
  const visible = useViewActive('Tune')
  const [shown, setShown] = useState(useTune.getState().live)
  const live = useTune((state) => (visible ? state.live : shown))
  if (live !== shown) setShown(live)
  const cores = useTune((state) => state.cores)
  const running = useTune(({ job }) => job?.kind === 'live')

  if (live?.error) return <ErrorState title="The run stopped" error={live.error} onRetry={() => void startLive()} />
  if (!live || (!running && live.points.length === 0)) {
    return (
      <EmptyState icon={Activity} title="Is the loader holding training back?">
        Give the time of one training step, and run. A simulated consumer takes batches at that pace, and changes to the
        config apply as it goes. To measure your own PyTorch script instead, see the Watch view.
      </EmptyState>
    )
  }
  const { assessment } = live
  return (
    <>
      <div className="tune-verdict" role="group" aria-label="Verdict">
        <VerdictCallout {...{ live, goal, running }} />
      </div>
      <Tracks points={live.points} marks={live.marks} cores={cores} />
      <div className="tune-footer">
        {assessment && (
          <>
            <StageBar stageMs={assessment.summary.stageMs} />
            <Phases assessment={assessment} epoch={live.epoch} />
            <Notes notes={assessment.verdict.notes} />
          </>
        )}
      </div>
    </>
  )
}
