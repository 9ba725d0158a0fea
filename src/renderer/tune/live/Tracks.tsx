import { useState, type ReactNode } from 'react'
import type { LivePoint, Mark } from '../../../../engine/tune/live/types.js'
import { seriesColour } from '../../ui/index.js'
import { roundUp } from '../figures.js'
import { VISIBLE_SECONDS } from '../store.js'
import { TRACKS, type TrackSpec } from './track-specs.js'
import { PlottedContext, TrackChart } from './TrackChart.js'

function TrackHead({ spec, point, cores }: { spec: TrackSpec; point?: LivePoint; cores?: number }): ReactNode {
  const [value, detail] = point ? spec.describe(point, cores) : ['–', '']
  return (
    <div className="tune-track-head">
      <span className="muted">
        {spec.title}, {spec.unit}
      </span>
      <span className="tune-track-value">
        <strong>{value}</strong>
        {point && spec.qualifier && <span className="muted">{spec.qualifier}</span>}
        {detail && (
          <span
            className={spec.second ? 'muted tune-dashed' : 'muted'}
            style={{ borderColor: seriesColour(spec.colour) }}
          >
            {detail}
          </span>
        )}
      </span>
    </div>
  )
}

function pointNearest(points: LivePoint[], seconds: number): LivePoint | undefined {
  const distance = (point: LivePoint): number => Math.abs(point.seconds - seconds)
  return points.toSorted((a, b) => distance(a) - distance(b)).at(0)
}

interface TracksProps {
  points: LivePoint[]
  marks: Mark[]
  /** The machine's, where they are known. */
  cores?: number
  /** Shows all of the run, and not only its end. */
  whole?: boolean
}

/** Five charts on one time axis. Their figures are the latest, or those under the pointer. */
export function Tracks({ points: all, marks, cores, whole }: TracksProps): ReactNode {
  const [pointerSeconds, setPointerSeconds] = useState<number>()
  const last = all.at(-1)
  const end = Math.max(1, last?.seconds ?? 0, marks.at(-1)?.seconds ?? 0)
  const to = whole ? 5 * Math.ceil(roundUp(end / 5)) : 30 * Math.ceil(end / 30)
  const from = whole ? 0 : Math.max(0, to - VISIBLE_SECONDS)
  const step = (to - from) / (whole ? 5 : 6)
  const points = all.filter(({ seconds }) => seconds >= from)
  const pointed = pointerSeconds === undefined ? undefined : pointNearest(points, pointerSeconds)
  return (
    <div className="tune-tracks" onPointerLeave={() => setPointerSeconds(undefined)}>
      <PlottedContext value={{ points, pointed }}>
        {TRACKS.map((spec) => {
          const values = points.flatMap((point) => [spec.main(point) ?? 0, spec.second?.(point) ?? 0])
          const top = roundUp(Math.max(spec.least?.(cores) ?? 0, ...values))
          return (
            <div key={spec.title} className="tune-track" role="group" aria-label={spec.title}>
              <TrackHead spec={spec} point={pointed ?? last} cores={cores} />
              <div className="tune-chart">
                <TrackChart {...{ spec, from, to, step, top, marks }} onPoint={setPointerSeconds} />
              </div>
            </div>
          )
        })}
      </PlottedContext>
    </div>
  )
}
