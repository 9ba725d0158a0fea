import { memo, type ReactNode } from 'react'
import type { Field } from '../../../../engine/dataset/sample.js'
import { formatCount, plural } from '../../../../engine/errors/wording.js'
import type { Filter } from '../../../../engine/inspect/query/query-types.js'
import type {
  ClassBalance,
  Distribution,
  FieldStatistics,
} from '../../../../engine/inspect/statistics/statistics-types.js'
import { PositionMap } from '../../objects/PositionMap.js'
import { useSource } from '../../store/index.js'
import { Badge, Button, classColour, Section, seriesColour } from '../../ui/index.js'
import { hasFilter } from '../query/filter-list.js'
import { ChannelTable } from './ChannelTable.js'
import { CountBars } from './CountBars.js'
import { HistogramChart, type Filtering } from './HistogramChart.js'

const MOST_SPLIT_COLUMNS = 3

function Balance({
  balance: { field, splits, classes },
  commonestFirst,
  ...filtering
}: { balance: ClassBalance; commonestFirst: boolean } & Filtering): ReactNode {
  const { split } = useSource()
  const others = splits.filter((name) => name !== split).slice(0, MOST_SPLIT_COLUMNS - 1)
  const columns = splits.filter((name) => name === split || others.includes(name))
  const rows = classes.map(({ label, name, counts }) => ({
    name,
    colour: classColour(label),
    counts: columns.map((column) => counts[splits.indexOf(column)]),
    filter: { kind: 'class' as const, field, labels: [label] },
  }))
  const drawn = columns.indexOf(split)
  // A detection set may have most of its objects in classes that the first rows would not show.
  if (commonestFirst) rows.sort((a, b) => b.counts[drawn] - a.counts[drawn])
  return <CountBars label={`Classes of ${field}`} rows={rows} columns={columns} drawn={drawn} {...filtering} />
}

interface FieldSectionProps extends Filtering {
  field: Field
  statistics?: FieldStatistics
  balance?: ClassBalance
}

export const FieldSection = memo(function FieldSection({
  field,
  statistics,
  balance,
  ...filtering
}: FieldSectionProps): ReactNode {
  const { split, length } = useSource()
  const { seen = 0, missing = 0, unreadable = 0, nonFinite = 0, distributions = [], channels } = statistics ?? {}
  const partial = statistics !== undefined && seen < length
  // Text that never repeats is no category, however few the samples.
  const categories = statistics?.categories?.some(({ count }) => count > 1) ? statistics.categories : undefined
  const hasDuration = distributions.some(({ measure }) => measure === 'seconds')
  const worthShowing = ({ measure }: Distribution): boolean => measure !== 'length' || !(categories || hasDuration)
  const missingFilter: Filter = { kind: 'missing', field: field.name }
  const missingCount =
    missing === 0 ? (
      statistics && <span className="field-missing muted">0 missing</span>
    ) : (
      <Button
        size="small"
        variant="quiet"
        className="field-missing"
        aria-pressed={hasFilter(filtering.filters, missingFilter)}
        onPress={() => filtering.onToggle(missingFilter)}
      >
        {formatCount(missing)} missing
      </Button>
    )
  return (
    <Section
      title={field.name}
      detail={
        balance
          ? `${field.objects ? 'objects in ' : ''}${plural(balance.classes.length, 'class', 'classes')}`
          : field.kind !== field.name && !field.objects && (field.spells ?? field.kind)
      }
      actions={missingCount}
      className="field-section"
    >
      {(partial || unreadable > 0 || nonFinite > 0) && (
        <p className="field-badges">
          {partial && (
            <Badge tone="accent">
              From {formatCount(seen)} of {plural(length, 'sample')}
            </Badge>
          )}
          {unreadable > 0 && <Badge tone="danger">{formatCount(unreadable)} unreadable</Badge>}
          {nonFinite > 0 && <Badge tone="warning">{formatCount(nonFinite)} not finite</Badge>}
        </p>
      )}
      {balance && <Balance balance={balance} commonestFirst={field.objects !== undefined} {...filtering} />}
      {categories && (
        <CountBars
          label={`Values of ${field.name}`}
          columns={[split]}
          drawn={0}
          rows={categories.map(({ text, count }) => ({
            name: text,
            colour: seriesColour(0),
            counts: [count],
            filter: { kind: 'text', field: field.name, text, exact: true },
          }))}
          {...filtering}
        />
      )}
      {channels && <ChannelTable field={field} channels={channels} partial={partial} />}
      {distributions.filter(worthShowing).map((distribution) => (
        <HistogramChart key={distribution.measure} field={field} distribution={distribution} {...filtering} />
      ))}
      {statistics?.positions && <PositionMap positions={statistics.positions} />}
      {!statistics && !balance && <p className="muted">Not measured yet.</p>}
    </Section>
  )
})
