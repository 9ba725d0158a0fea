import type { ReactNode } from 'react'
import { Bar, BarChart, Tooltip, XAxis } from 'recharts'
import { figure, plural } from '../../../../engine/errors/wording.js'
import type { Trial } from '../../../../engine/tune/search/types.js'
import { chartTheme, Section, seriesColour } from '../../ui/index.js'
import { CHART_MARGIN, RateAxis } from '../RateAxis.js'

const ENGINES = [
  { name: 'PyTorch', colour: seriesColour(2) },
  { name: 'Batchscope', colour: seriesColour(0) },
]

interface EngineChartProps {
  trials: Trial[]
  engineTrials: Trial[]
  needed: number | null
}

/** PyTorch at its best prefetch_factor for each worker count, beside our loader. */
export function EngineChart({ trials, engineTrials, needed }: EngineChartProps): ReactNode {
  const best = (among: Trial[], workers: number): number | undefined =>
    Math.max(0, ...among.filter((trial) => trial.workers === workers).map((trial) => trial.samplesPerSecond)) ||
    undefined
  const data = [...new Set([...trials, ...engineTrials].map((trial) => trial.workers))]
    .sort((a, b) => a - b)
    .map((workers) => ({ workers, PyTorch: best(trials, workers), Batchscope: best(engineTrials, workers) }))
  const legend = (
    <ul className="tune-legend">
      {ENGINES.map(({ name, colour }) => (
        <li key={name}>
          <span className="swatch" style={{ background: colour }} />
          {name}
        </li>
      ))}
    </ul>
  )
  return (
    <Section title="PyTorch beside Batchscope" detail="Same pipeline, no cache" actions={legend} card>
      <BarChart responsive className="tune-plot" data={data} margin={CHART_MARGIN} accessibilityLayer={false}>
        <RateAxis needed={needed} />
        <XAxis {...chartTheme.axis} dataKey="workers" height={36} label={chartTheme.xLabel('Workers')} />
        <Tooltip
          {...chartTheme.tooltip}
          labelFormatter={(workers) => plural(Number(workers), 'worker')}
          formatter={(rate) => `${figure(Number(rate))} samples/s`}
        />
        {ENGINES.map(({ name, colour }) => (
          <Bar
            key={name}
            dataKey={name}
            fill={colour}
            maxBarSize={32}
            radius={[3, 3, 0, 0]}
            isAnimationActive={false}
          />
        ))}
      </BarChart>
    </Section>
  )
}
