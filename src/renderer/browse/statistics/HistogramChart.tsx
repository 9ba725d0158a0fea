import { useState, type ReactNode } from 'react'
import { Button, Toolbar } from 'react-aria-components'
import type { Field } from '../../../../engine/dataset/sample.js'
import { plural } from '../../../../engine/errors/wording.js'
import type { Filter, RangeFilter } from '../../../../engine/inspect/query/query-types.js'
import type { Distribution } from '../../../../engine/inspect/statistics/statistics-types.js'
import { measureName, measureUnit } from '../fields.js'
import { brief, formatNumber } from '../format-number.js'
import { describeRange, hasFilter } from '../query/filter-list.js'

export interface Filtering {
  filters: readonly Filter[]
  onToggle: (filter: Filter) => void
}

function titleOf({ kind, objects }: Field, { measure }: Distribution): string {
  if (measure === 'size') return 'Size (√area)'
  if (objects) return 'Object count'
  if (measure === 'elements') return kind === 'image' ? 'Pixel value' : kind === 'audio' ? 'Amplitude' : 'Element value'
  return { value: 'Value', width: 'Width', height: 'Height', length: 'Length', seconds: 'Duration' }[measure]
}

function barsOf(
  field: string,
  { measure, whole, histogram: { edges, counts } }: Distribution,
): { count: number; filter: RangeFilter }[] {
  return counts.map((count, bar) => {
    const [min, end] = [edges[bar], edges[bar + 1]]
    const bounds = whole && Number.isSafeInteger(end) ? { min, max: end - 1 } : { min, max: end, open: true }
    return { count, filter: { kind: 'range', field, measure, ...bounds } }
  })
}

export function HistogramChart({
  field,
  distribution,
  filters,
  onToggle,
}: { field: Field; distribution: Distribution } & Filtering): ReactNode {
  const { measure, min, max, mean, std, histogram } = distribution
  const [pointed, setPointed] = useState<number>()
  const bars = barsOf(field.name, distribution)
  const tallest = Math.max(...histogram.counts)
  const unit = measureUnit(field, measure)
  const withUnit = (text: string): string => `${text} ${unit}`.trim()
  const noun = measure === 'elements' ? 'value' : measure === 'size' ? 'object' : 'sample'
  const words = ({ count, filter }: (typeof bars)[number]): string =>
    `${withUnit(describeRange(filter))}: ${plural(count, noun)}`
  const title = titleOf(field, distribution)
  if (min === max) {
    return (
      <p className="chart-heading">
        <span>{title}</span>
        <span className="muted">always {withUnit(formatNumber(min))}</span>
      </p>
    )
  }
  const pointedBar = pointed === undefined ? undefined : bars.at(pointed)
  return (
    <div className="histogram">
      <p className="chart-heading">
        {!pointedBar && <span>{title}</span>}
        <span className={pointedBar ? 'truncate' : 'truncate muted'}>
          {pointedBar ? words(pointedBar) : `mean ${brief(mean)} · std ${brief(std)}`}
        </span>
      </p>
      <p className="histogram-scale">{plural(tallest, noun)}</p>
      <Toolbar className="histogram-bars" aria-label={`Histogram of ${measureName(field, measure)}`}>
        {bars.map((bar, at) =>
          bar.count === 0 ? (
            <span key={at} />
          ) : (
            <Button
              key={at}
              aria-label={words(bar)}
              aria-pressed={hasFilter(filters, bar.filter)}
              onPress={() => onToggle(bar.filter)}
              onHoverChange={(hovered) => setPointed(hovered ? at : undefined)}
              onFocusChange={(focused) => setPointed(focused ? at : undefined)}
            >
              <span style={{ height: `${(100 * bar.count) / tallest}%` }} />
            </Button>
          ),
        )}
      </Toolbar>
      <p className="histogram-axis">
        <span>min {formatNumber(min)}</span>
        <span>max {withUnit(formatNumber(max))}</span>
      </p>
    </div>
  )
}
