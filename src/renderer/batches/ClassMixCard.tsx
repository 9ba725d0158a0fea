import { useMemo, type ReactNode } from 'react'
import { Bar, BarChart, ReferenceArea, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts'
import type { Field } from '../../../engine/dataset/sample.js'
import type { ClassMix } from '../../../engine/service/calls/batches.js'
import { call } from '../ipc.js'
import { SERIES_COLOURS } from '../ui/chart-theme.js'
import { Callout, chartTheme, Section, seriesColour, Spinner, useQuery } from '../ui/index.js'
import type { CardProps } from './RanksCard.js'

interface Series {
  name: string
  colour: string
  /** One for each batch. */
  counts: number[]
}

/** A series for each class or, where there are more classes than colours, for the commonest and one for the rest. */
function seriesOf({ counts }: ClassMix, { classes }: Field): Series[] {
  const totals = new Map<number, number>()
  for (const batch of counts) for (const [label, count] of batch) totals.set(label, (totals.get(label) ?? 0) + count)
  const own = [...totals.keys()].every((label) => label >= 0 && label < SERIES_COLOURS)
  const ranked = [...totals].sort((a, b) => (own ? a[0] - b[0] : b[1] - a[1])).map(([label]) => label)
  const named = own ? ranked : ranked.slice(0, SERIES_COLOURS - 1)
  const series = named.map((label, place) => ({
    name: label < 0 ? 'no label' : (classes?.[label] ?? String(label)),
    colour: seriesColour(own ? label : place),
    counts: counts.map((batch) => batch.get(label) ?? 0),
  }))
  if (named.length === ranked.length) return series
  const rest = counts.map((batch) =>
    [...batch].reduce((sum, [label, count]) => sum + (named.includes(label) ? 0 : count), 0),
  )
  return [...series, { name: 'all others', colour: seriesColour(SERIES_COLOURS - 1), counts: rest }]
}

export function ClassMixCard({ recipe, position, active, field, onPick }: CardProps & { field: Field }): ReactNode {
  const { batch, ...stream } = position
  const streamId = JSON.stringify([recipe, stream, field.name])
  const query = useQuery(
    active ? [streamId, batch] : null,
    async (options): Promise<{ streamId: string; mix: ClassMix }> =>
      mix
        ? { streamId, mix }
        : { streamId, mix: await call('batches.classMix', { position, field: field.name }, options) },
  )
  const known = query.latest?.streamId === streamId ? query.latest.mix : undefined
  const mix: ClassMix | undefined = known?.counts[batch - known.first] && known
  const series = useMemo(() => (mix ? seriesOf(mix, field) : []), [mix, field])
  const rows = useMemo(() => mix?.counts.map((_counts, place) => ({ batch: mix.first + place, place })), [mix])

  const fullest = Math.max(
    0,
    ...(rows ?? []).map(({ place }) => series.reduce((sum, { counts }) => sum + counts[place], 0)),
  )

  return (
    <Section
      card
      title="Class mix"
      detail={field.name}
      className="batches-mix"
      actions={!mix && !query.error && <Spinner />}
    >
      {query.error && <Callout tone="danger">{query.error.message}</Callout>}
      <div className="batches-mix-body" aria-busy={!mix && !query.error}>
        <div className="batches-mix-chart" role="img" aria-label="Samples of each class in the batches around this one">
          {mix && (
            <ResponsiveContainer>
              <BarChart
                data={rows}
                margin={{ top: 6, right: 4, bottom: 0, left: 0 }}
                barCategoryGap="14%"
                accessibilityLayer={false}
                onClick={({ activeLabel }) => activeLabel !== undefined && onPick(Number(activeLabel))}
              >
                <XAxis {...chartTheme.axis} dataKey="batch" height={32} label={chartTheme.xLabel('Batch')} />
                <YAxis
                  {...chartTheme.axis}
                  width={46}
                  ticks={[0, fullest]}
                  domain={[0, fullest]}
                  label={chartTheme.yLabel('Samples')}
                />
                <Tooltip {...chartTheme.tooltip} content={() => null} />
                {series.map(({ name, colour, counts }, place) => (
                  <Bar
                    key={place}
                    name={name}
                    dataKey={(row: { place: number }) => counts[row.place]}
                    stackId="classes"
                    fill={colour}
                    maxBarSize={48}
                    isAnimationActive={false}
                  />
                ))}
                <ReferenceArea
                  x1={batch}
                  x2={batch}
                  fill="none"
                  stroke="var(--text)"
                  strokeWidth={1.5}
                  radius={2}
                  zIndex={400}
                />
              </BarChart>
            </ResponsiveContainer>
          )}
        </div>
        <ul className="batches-legend" aria-label="Classes in this batch" data-long={series.length > 5 || undefined}>
          {mix &&
            series.map(({ name, colour, counts }, place) => (
              <li key={place}>
                <span className="swatch" style={{ background: colour }} />
                <span className="truncate spacer muted" title={name}>
                  {name}
                </span>{' '}
                <span>{counts[batch - mix.first]}</span>
              </li>
            ))}
        </ul>
      </div>
    </Section>
  )
}
