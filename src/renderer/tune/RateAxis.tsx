import type { ReactNode } from 'react'
import { CartesianGrid, ReferenceLine, YAxis } from 'recharts'
import { chartTheme } from '../ui/index.js'
import { compact } from './figures.js'

export const CHART_MARGIN = { top: 8, right: 12, bottom: 4, left: 4 }

/** The throughput axis of a chart, with a line at the rate that training needs. */
export function RateAxis({ dataKey, needed }: { dataKey?: string; needed?: number | null }): ReactNode {
  return (
    <>
      <CartesianGrid {...chartTheme.grid} />
      <YAxis
        {...chartTheme.axis}
        {...{ dataKey, width: 58, tickFormatter: compact, name: 'Samples/s', label: chartTheme.yLabel('Samples/s') }}
        type="number"
      />
      {needed ? (
        <ReferenceLine
          y={needed}
          ifOverflow="extendDomain"
          stroke="var(--text-muted)"
          strokeDasharray="4 3"
          label={{ ...chartTheme.axis.tick, value: 'needed', position: 'insideBottomLeft' }}
        />
      ) : null}
    </>
  )
}
