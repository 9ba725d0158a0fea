import type { ReactNode } from 'react'
import { Scatter, ScatterChart, Tooltip, XAxis } from 'recharts'
import { figure, formatBytes, plural } from '../../../../engine/errors/wording.js'
import type { Trial } from '../../../../engine/tune/search/types.js'
import { chartTheme, Section, seriesColour } from '../../ui/index.js'
import { CHART_MARGIN, RateAxis } from '../RateAxis.js'

function Details({ payload }: { payload?: readonly { payload?: Trial }[] }): ReactNode {
  const trial = payload?.[0]?.payload
  if (!trial) return null
  return (
    <div style={chartTheme.tooltip.contentStyle}>
      <p className="muted">
        {plural(trial.workers, 'worker')}, prefetch {trial.prefetch}
      </p>
      {figure(trial.samplesPerSecond)} samples/s in {formatBytes(trial.memoryBytes)}
    </div>
  )
}

export function MemoryChart({ trials, needed }: { trials: Trial[]; needed: number | null }): ReactNode {
  const data = trials.map((trial) => ({ ...trial, mebibytes: Math.round(trial.memoryBytes / 2 ** 20) }))
  return (
    <Section title="Throughput against memory" card>
      <ScatterChart responsive className="tune-plot" margin={CHART_MARGIN} accessibilityLayer={false}>
        <RateAxis dataKey="samplesPerSecond" needed={needed} />
        <XAxis
          {...chartTheme.axis}
          type="number"
          dataKey="mebibytes"
          height={36}
          label={chartTheme.xLabel('Memory (MiB)')}
        />
        <Tooltip {...chartTheme.tooltip} cursor={false} content={<Details />} />
        <Scatter data={data} fill={seriesColour(0)} fillOpacity={0.8} isAnimationActive={false} />
      </ScatterChart>
    </Section>
  )
}
