import type { ReactNode } from 'react'
import { formatMs } from '../../../engine/errors/wording.js'
import type { WatchedLoader } from '../../../engine/watch/report.js'
import { splitPath } from '../frame/opening.js'
import { Section, seriesColour } from '../ui/index.js'

type Stage = WatchedLoader['stages'][number]

/** As in Tune's bar of stages, where the work is of the same kind. */
const COLOURS: Record<Stage['kind'], number> = { read: 1, transform: 2, collate: 3, rest: 6, 'hand-over': 4 }

export function Stages({ stages }: { stages: Stage[] }): ReactNode {
  if (stages.length === 0) return null
  const longest = Math.max(...stages.map(({ msPerSample }) => msPerSample)) || 1
  return (
    <Section title="Each sample" detail="By stage" card>
      <ul className="watch-bars">
        {stages.map(({ name, kind, msPerSample }, at) => (
          <li key={at}>
            <span className="truncate" title={name}>
              {name}
            </span>
            <span
              className="watch-bar"
              style={{ width: `${(100 * msPerSample) / longest}%`, background: seriesColour(COLOURS[kind]) }}
            />
            <span className="muted">{formatMs(msPerSample)}</span>
          </li>
        ))}
      </ul>
    </Section>
  )
}

function Times({ title, detail, rows }: { title: string; detail?: string; rows: [ReactNode, number][] }): ReactNode {
  if (rows.length === 0) return null
  return (
    <Section title={title} detail={detail} card>
      <ul className="watch-times">
        {rows.map(([what, ms], at) => (
          <li key={at}>
            <span>{what}</span>
            <span className="muted">{formatMs(ms)}</span>
          </li>
        ))}
      </ul>
    </Section>
  )
}

export function SlowestSamples({ samples }: { samples: WatchedLoader['slowestSamples'] }): ReactNode {
  return <Times title="Slowest samples" rows={samples.map(({ sample, ms }) => [sample, ms])} />
}

export function HotLines({ lines }: { lines: WatchedLoader['hotLines'] }): ReactNode {
  const rows = lines.map(({ file, line, code, msPerSample }): [ReactNode, number] => [
    <>
      <span className="muted" title={file}>
        {splitPath(file).name}:{line}
      </span>{' '}
      <code>{code}</code>
    </>,
    msPerSample,
  ])
  return <Times title="Hottest lines" detail="For each sample" rows={rows} />
}
