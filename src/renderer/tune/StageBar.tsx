import type { ReactNode } from 'react'
import type { Stage } from '../../../engine/errors/errors.js'
import { formatMs } from '../../../engine/errors/wording.js'
import { seriesColour } from '../ui/index.js'
import { STAGES } from './figures.js'

/** One sample's time, split by stage. */
export function StageBar({ stageMs }: { stageMs: Record<Stage, number> }): ReactNode {
  const totalMs = STAGES.reduce((total, stage) => total + stageMs[stage], 0) || 1
  return (
    <div className="tune-stages" role="group" aria-label="Time per sample">
      <div className="tune-stage-bar" aria-hidden>
        {STAGES.map((stage, at) => (
          <span key={stage} style={{ flexGrow: stageMs[stage] / totalMs, background: seriesColour(at) }} />
        ))}
      </div>
      <ul className="tune-legend">
        <li className="muted">Each sample</li>
        {STAGES.map((stage, at) => (
          <li key={stage}>
            <span className="swatch" style={{ background: seriesColour(at) }} />
            {stage} <span className="muted">{formatMs(stageMs[stage])}</span>
          </li>
        ))}
      </ul>
    </div>
  )
}
