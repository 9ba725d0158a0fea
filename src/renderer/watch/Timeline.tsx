import type { ReactNode } from 'react'
import { figure, formatBytes, percent } from '../../../engine/errors/wording.js'
import type { WatchedRank } from '../../../engine/watch/report.js'
import { Section } from '../ui/index.js'

type Span = WatchedRank['waits'][number]

/** With more steps than this, they would be too narrow to tell apart. */
const MOST_STEPS = 40
const WIDTH = 1000

const endOf = ([start, ms]: Span): number => start + ms / 1000

/** The time that the script's latest steps took. */
function stretchOf({ waits }: WatchedRank): [from: number, to: number] {
  const from = waits.slice(-MOST_STEPS).at(0)?.[0] ?? 0
  return [from, Math.max(from + 1e-3, ...waits.map(endOf))]
}

function Lane({
  spans,
  from,
  to,
  className,
}: {
  spans: Span[]
  from: number
  to: number
  className: string
}): ReactNode {
  const across = (seconds: number): number => (WIDTH * (seconds - from)) / (to - from)
  return (
    <svg className={`watch-lane ${className}`} viewBox={`0 0 ${WIDTH} 1`} preserveAspectRatio="none" aria-hidden>
      {spans.map((span, at) => {
        const [left, right] = [across(span[0]), across(endOf(span))]
        // A gap keeps batches that follow at once apart.
        return right > 0 && <rect key={at} x={left} width={Math.max(right - left - 3, (right - left) / 2)} height={1} />
      })}
    </svg>
  )
}

interface Props {
  rank: WatchedRank
  /** With no workers, the script loads its own batches. */
  inProcess: boolean
  ofMany: boolean
}

/** When each worker built a batch, under when the script waited for one. */
export function Timeline({ rank, inProcess, ofMany }: Props): ReactNode {
  const [from, to] = stretchOf(rank)
  const detail = `${ofMany ? `Rank ${rank.rank}, the` : 'The'} last ${figure(to - from)} s`
  return (
    <Section title="Workers" detail={detail} card>
      <ul className="watch-bars watch-timeline">
        <li>
          <span>Training</span>
          <Lane className="watch-waits" spans={rank.waits} from={from} to={to} />
          <span className="muted">waits {percent(rank.waitShare)}</span>
        </li>
        {rank.workers.map(({ worker, spans, cpuCores, memoryBytes }) => (
          <li key={worker}>
            <span>{inProcess ? 'Loading' : `Worker ${worker}`}</span>
            <Lane className="watch-work" spans={spans} from={from} to={to} />
            <span className="muted">
              {percent(cpuCores)} CPU, {formatBytes(memoryBytes)}
            </span>
          </li>
        ))}
      </ul>
      <ul className="tune-legend muted" aria-label="Colours">
        {Object.entries({ step: 'Step', wait: 'Waiting', batch: 'Building a batch' }).map(([kind, name]) => (
          <li key={kind}>
            <span className={`swatch watch-${kind}`} />
            {name}
          </li>
        ))}
      </ul>
    </Section>
  )
}
