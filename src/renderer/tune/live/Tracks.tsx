import { memo, useMemo, type ReactNode } from 'react'
import { CartesianGrid, Line, LineChart, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts'
import { figure, plural } from '../../../../engine/errors/wording.js'
import type { LivePoint, Mark } from '../../../../engine/tune/live/types.js'
import { chartTheme, seriesColour } from '../../ui/index.js'
import { compact, roundUp } from '../figures.js'
import { useTune, VISIBLE_SECONDS } from '../store.js'

interface Series {
  name: string
  value: (point: LivePoint) => number | null
}

interface TrackSpec {
  title: string
  unit: string
  /** Says what the main figure is, where the title does not. */
  qualifier?: string
  colour: number
  main: Series
  /** Drawn dashed. */
  second?: Series
  describe: (point: LivePoint, cores: number) => [value: string, detail: string]
  /** The least that the axis shows. */
  least?: (cores: number) => number
}

const waitText = (ms: number): string => ms.toFixed(ms < 10 ? 1 : 0)

const TRACKS: TrackSpec[] = [
  {
    title: 'Throughput',
    unit: 'samples/s',
    colour: 0,
    main: { name: 'Delivered', value: (point) => point.samplesPerSecond },
    second: { name: 'Needed', value: (point) => point.needed },
    describe: ({ samplesPerSecond, needed }) => [figure(samplesPerSecond), needed ? `${figure(needed)} needed` : ''],
  },
  {
    title: 'Queue depth',
    unit: 'batches',
    colour: 1,
    main: { name: 'Ready', value: (point) => point.queueDepth },
    second: { name: 'Bound', value: (point) => point.prefetch },
    describe: ({ queueDepth, prefetch }) => [queueDepth.toFixed(1), `bound ${prefetch}`],
  },
  {
    title: 'Consumer wait',
    qualifier: 'median',
    unit: 'ms',
    colour: 3,
    main: { name: 'Median', value: (point) => point.waitMedianMs },
    second: { name: 'p95', value: (point) => point.waitP95Ms },
    describe: ({ waitMedianMs, waitP95Ms }) => [waitText(waitMedianMs), `p95 ${waitText(waitP95Ms)}`],
    least: () => 1,
  },
  {
    title: 'CPU',
    unit: 'cores',
    colour: 2,
    main: { name: 'In use', value: (point) => point.cpuCores },
    describe: ({ cpuCores }, cores) => [cpuCores.toFixed(1), `of ${plural(cores, 'core')}`],
    least: (cores) => cores / 1.05,
  },
  {
    title: 'Memory',
    unit: 'MiB',
    colour: 4,
    main: { name: 'Resident', value: (point) => point.memoryBytes / 2 ** 20 },
    describe: ({ memoryBytes }) => [figure(memoryBytes / 2 ** 20), ''],
  },
]

const MARGIN = { top: 7, right: 14, bottom: 7, left: 0 }
const FIRST_MARGIN = { ...MARGIN, top: 16 }
const LAST_MARGIN = { ...MARGIN, bottom: 0 }
const LINE = { dot: false, isAnimationActive: false, strokeWidth: 1.5 }
const FILL = { width: '100%', height: '100%' }
const secondsLabel = (seconds: unknown): string => `${Math.round(Number(seconds))} s`

interface FrameProps {
  spec: TrackSpec
  from: number
  to: number
  top: number
  marks: Mark[]
}

/** Everything in a chart but its data. It renders again only when an axis moves or a mark is added. */
const Frame = memo(function Frame({ spec, from, to, top, marks }: FrameProps): ReactNode {
  const colour = seriesColour(spec.colour)
  const step = to - from > 60 ? 15 : to - from > 30 ? 10 : 5
  const ticks = Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step)
  const shown = marks.filter(({ seconds }) => seconds >= from)
  const hasRoom = (at: number): boolean =>
    (shown[at + 1]?.seconds ?? Infinity) - shown[at].seconds > ((to - from) * shown[at].label.length) / 85
  return (
    <>
      <CartesianGrid {...chartTheme.grid} syncWithTicks />
      <XAxis
        {...chartTheme.axis}
        {...{ dataKey: 'seconds', domain: [from, to], ticks, interval: 0, height: 22, tickFormatter: secondsLabel }}
        type="number"
        allowDataOverflow
        hide={spec !== TRACKS.at(-1)}
      />
      <YAxis
        {...chartTheme.axis}
        {...{ domain: [0, top], ticks: [0, top], interval: 0, width: 44, axisLine: false, tickFormatter: compact }}
      />
      <Tooltip
        {...chartTheme.tooltip}
        wrapperStyle={{ zIndex: 1 }}
        labelFormatter={secondsLabel}
        formatter={(value) => `${figure(Number(value))} ${spec.unit}`}
      />
      {shown.map(({ seconds, label }, at) => (
        <ReferenceLine
          key={seconds}
          x={seconds}
          stroke="var(--text-muted)"
          strokeDasharray="2 3"
          label={
            spec === TRACKS[0] && hasRoom(at)
              ? { ...chartTheme.axis.tick, value: label, position: 'top', offset: 4 }
              : undefined
          }
        />
      ))}
      {spec.second && (
        <Line
          {...LINE}
          name={spec.second.name}
          dataKey={spec.second.value}
          stroke={colour}
          strokeWidth={1}
          strokeDasharray="4 3"
        />
      )}
      <Line {...LINE} name={spec.main.name} dataKey={spec.main.value} stroke={colour} />
    </>
  )
})

/** Five charts on one time axis. */
export function Tracks({ points, marks }: { points: LivePoint[]; marks: Mark[] }): ReactNode {
  const cores = useTune((state) => state.cores)
  const last = points.at(-1)
  const to = 30 * Math.ceil(Math.max(1, last?.seconds ?? 0, marks.at(-1)?.seconds ?? 0) / 30)
  const from = Math.max(0, to - VISIBLE_SECONDS)
  const data = useMemo(() => points.filter(({ seconds }) => seconds >= from), [points, from])
  return (
    <div className="tune-tracks">
      {TRACKS.map((spec, at) => {
        const [value, detail] = last ? spec.describe(last, cores) : ['–', '']
        const values = data.flatMap((point) => [spec.main.value(point) ?? 0, spec.second?.value(point) ?? 0])
        const top = roundUp(Math.max(spec.least?.(cores) ?? 0, ...values))
        const margin = at === 0 ? FIRST_MARGIN : at === TRACKS.length - 1 ? LAST_MARGIN : MARGIN
        return (
          <div key={spec.title} className="tune-track" role="group" aria-label={spec.title}>
            <div className="tune-track-head">
              <span className="muted">
                {spec.title}, {spec.unit}
              </span>
              <span className="tune-track-value">
                <strong>{value}</strong>
                {last && spec.qualifier && <span className="muted">{spec.qualifier}</span>}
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
            <div className="tune-chart">
              <LineChart responsive style={FILL} data={data} margin={margin} accessibilityLayer={false}>
                <Frame {...{ spec, from, to, top, marks }} />
              </LineChart>
            </div>
          </div>
        )
      })}
    </div>
  )
}
