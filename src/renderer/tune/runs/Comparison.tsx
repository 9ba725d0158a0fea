import type { ReactNode } from 'react'
import { Line, LineChart, XAxis } from 'recharts'
import { figure, formatBytes, formatMs, percent } from '../../../../engine/errors/wording.js'
import type { RunRecord } from '../../../../engine/service/tune/history.js'
import { chartTheme, Section, seriesColour } from '../../ui/index.js'
import { STAGES } from '../figures.js'
import { CHART_MARGIN, RateAxis } from '../RateAxis.js'
import { changesBetween } from './changes.js'
import { RunSettings } from './RunSettings.js'
import { datasetName, kindName, stepText, timeText } from './wording.js'

const MEMORY_MEANS: Partial<Record<RunRecord['kind'], string>> = { live: 'with the app', watch: 'in the workers' }

export function Comparison({ first, second }: { first: RunRecord; second: RunRecord }): ReactNode {
  const runs = [first, second]
  const changes = changesBetween(first, second)
  const rows: [string, (run: RunRecord) => ReactNode, string?][] = [
    ['Dataset', datasetName],
    ['Settings', ({ settings }) => <RunSettings {...settings} />],
    ['Step time', stepText],
    [
      'Samples/s',
      ({ samplesPerSecond, spread }) => `${figure(samplesPerSecond)} (${spread.map(figure).join('–')})`,
      changes.rate,
    ],
    ['Training waits', ({ stepMs, waitShare }) => (stepMs > 0 ? percent(waitShare) : '–')],
    ['Cores', ({ cpuCores }) => cpuCores.toFixed(2), changes.cores],
    [
      'Memory',
      ({ kind, memoryBytes }) => `${formatBytes(memoryBytes)} ${MEMORY_MEANS[kind] ?? 'estimated'}`,
      changes.memory,
    ],
    [
      'Each sample',
      ({ stageMs }) => (stageMs ? STAGES.map((stage) => `${stage} ${formatMs(stageMs[stage])}`).join(', ') : '–'),
    ],
    ['Conclusion', ({ conclusion }) => conclusion],
  ]
  return (
    <Section title="Comparison" card>
      <table className="tune-table tune-comparison">
        <thead>
          <tr>
            <td />
            {runs.map((run, at) => (
              <th key={run.id} scope="col">
                <span className="swatch" style={{ background: seriesColour(at) }} /> {kindName(run)}, {timeText(run)}
              </th>
            ))}
            <th scope="col">Change</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, show, difference]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{show(first)}</td>
              <td>{show(second)}</td>
              <td>{difference}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {runs.every(({ series }) => series.length > 1) && (
        <LineChart responsive className="tune-plot" margin={CHART_MARGIN} accessibilityLayer={false}>
          <RateAxis />
          <XAxis
            {...chartTheme.axis}
            type="number"
            dataKey="seconds"
            height={36}
            label={chartTheme.xLabel('Time (s)')}
          />
          {runs.map(({ id, series }, at) => (
            <Line
              key={id}
              data={series.map(([seconds, rate]) => ({ seconds, rate }))}
              {...{ dataKey: 'rate', dot: false, strokeWidth: 1.5, stroke: seriesColour(at), isAnimationActive: false }}
            />
          ))}
        </LineChart>
      )}
    </Section>
  )
}
