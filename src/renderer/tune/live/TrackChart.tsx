import { createContext, memo, useContext, type PointerEvent, type ReactNode } from 'react'
import {
  CartesianGrid,
  Curve,
  DefaultZIndexes,
  LineChart,
  ReferenceLine,
  usePlotArea,
  XAxis,
  YAxis,
  ZIndexLayer,
  type CurveProps,
} from 'recharts'
import type { LivePoint, Mark } from '../../../../engine/tune/live/types.js'
import { chartTheme, seriesColour } from '../../ui/index.js'
import { compact } from '../figures.js'
import { TRACKS, type Series, type TrackSpec } from './track-specs.js'

interface Plotted {
  points: LivePoint[]
  /** The one nearest to the pointer, while that is over a chart. */
  pointed?: LivePoint
}

/**
 * The points go past the chart, straight to its curves. As the chart's `data`, each new one would make recharts work
 * out its axes, grid and ticks again, with processor time that the loader being measured needs.
 */
export const PlottedContext = createContext<Plotted>({ points: [] })

interface PlotProps {
  spec: TrackSpec
  from: number
  to: number
  top: number
  onPoint: (seconds: number) => void
}

interface ChartProps extends PlotProps {
  marks: Mark[]
  /** The seconds between ticks. */
  step: number
}

const MARGIN = { top: 7, right: 14, bottom: 7, left: 0 }
const FIRST_MARGIN = { ...MARGIN, top: 16 }
const LAST_MARGIN = { ...MARGIN, bottom: 0 }
const FILL = { width: '100%', height: '100%' }
const secondsLabel = (seconds: number): string => `${Math.round(seconds)} s`

function Plot({ spec, from, to, top, onPoint }: PlotProps): ReactNode {
  const { points, pointed } = useContext(PlottedContext)
  const area = usePlotArea()
  if (!area) return null
  const { x, y, width, height } = area
  const across = ({ seconds }: LivePoint): number => x + (width * (seconds - from)) / (to - from)
  const up = (value: number | null): number | null => (value === null ? null : y + height * (1 - value / top))
  const curve = (series: Series): CurveProps => ({
    className: 'recharts-line-curve',
    fill: 'none',
    stroke: seriesColour(spec.colour),
    points: points.map((point) => ({ x: across(point), y: up(series(point)) })),
  })
  const follow = ({ clientX, currentTarget }: PointerEvent): void =>
    onPoint(from + ((to - from) * (clientX - currentTarget.getBoundingClientRect().left)) / width)
  return (
    <>
      {spec.second && <Curve {...curve(spec.second)} strokeDasharray="4 3" />}
      <Curve {...curve(spec.main)} strokeWidth={1.5} />
      {pointed && <path d={`M${across(pointed)} ${y}v${height}`} stroke="var(--text-muted)" />}
      {pointed && spec === TRACKS[0] && (
        <text className="tune-pointed-time" x={across(pointed)} y={y - 4} textAnchor="middle">
          {secondsLabel(pointed.seconds)}
        </text>
      )}
      <rect {...{ x, width }} height="100%" fill="transparent" onPointerMove={follow} />
    </>
  )
}

/** It renders again only when an axis moves or a mark is added. */
export const TrackChart = memo(function TrackChart({ marks, step, ...plot }: ChartProps): ReactNode {
  const { spec, from, to, top } = plot
  const [first, last] = [spec === TRACKS[0], spec === TRACKS.at(-1)]
  const ticks = Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step)
  const shown = marks.filter(({ seconds }) => seconds >= from)
  const hasRoom = (at: number): boolean =>
    (shown[at + 1]?.seconds ?? Infinity) - shown[at].seconds > ((to - from) * shown[at].label.length) / 85
  const axis = { ...chartTheme.axis, type: 'number', interval: 0, allowDataOverflow: true } as const
  return (
    <LineChart
      responsive
      style={FILL}
      data={[{ seconds: from }, { seconds: to }]}
      margin={first ? FIRST_MARGIN : last ? LAST_MARGIN : MARGIN}
      accessibilityLayer={false}
    >
      <CartesianGrid {...chartTheme.grid} syncWithTicks />
      <XAxis
        {...axis}
        dataKey="seconds"
        domain={[from, to]}
        ticks={ticks}
        interval={last ? 'equidistantPreserveStart' : 0}
        minTickGap={12}
        height={22}
        tickFormatter={secondsLabel}
        hide={!last}
      />
      <YAxis {...axis} domain={[0, top]} ticks={[0, top]} width={44} axisLine={false} tickFormatter={compact} />
      {shown.map(({ seconds, label }, at) => (
        <ReferenceLine
          key={seconds}
          x={seconds}
          stroke="var(--text-muted)"
          strokeDasharray="2 3"
          label={
            first && hasRoom(at) ? { ...chartTheme.axis.tick, value: label, position: 'top', offset: 4 } : undefined
          }
        />
      ))}
      <ZIndexLayer zIndex={DefaultZIndexes.activeDot}>
        <Plot {...plot} />
      </ZIndexLayer>
    </LineChart>
  )
})
