import type { LabelProps } from 'recharts'

const text = { fill: 'var(--text-muted)', fontSize: 11 }

/** Props to spread onto recharts elements: `<XAxis {...chartTheme.axis} label={chartTheme.xLabel('Time (s)')} />`. */
export const chartTheme = {
  axis: { stroke: 'var(--border-strong)', tick: text, tickLine: false },
  grid: { stroke: 'var(--border)', vertical: false },
  tooltip: {
    isAnimationActive: false,
    cursor: { stroke: 'var(--border-strong)', fill: 'var(--surface-hover)' },
    contentStyle: {
      background: 'var(--surface-raised)',
      border: '1px solid var(--border-strong)',
      borderRadius: 6,
      fontSize: 12,
      padding: '4px 8px',
    },
    itemStyle: { color: 'var(--text)', padding: 0 },
    labelStyle: { color: 'var(--text-muted)' },
  },
  xLabel: (value: string): LabelProps => ({ ...text, value, position: 'insideBottom', offset: 0 }),
  yLabel: (value: string): LabelProps => ({
    ...text,
    value,
    angle: -90,
    position: 'insideLeft',
    style: { textAnchor: 'middle' },
  }),
}

export const SERIES_COLOURS = 10

/** The colour of a series. They repeat after `SERIES_COLOURS`. */
export function seriesColour(position: number): string {
  return `var(--chart-${(position % SERIES_COLOURS) + 1})`
}

/** The golden angle keeps any few hues apart. */
const HUE_STEP = 137.508

/**
 * A class's colour. One picture may show any few of a hundred classes, so these do not repeat.
 * The engine's `classLevels` paints masks with the same.
 */
export function classColour(label = 0): string {
  const whole = Math.abs(Math.trunc(label))
  if (whole < SERIES_COLOURS) return seriesColour(whole)
  const hue = (whole * HUE_STEP) % 360
  return `light-dark(oklch(0.62 0.16 ${hue}), oklch(0.78 0.15 ${hue}))`
}
