import { useState, type CSSProperties, type ReactNode } from 'react'
import { Button as AriaButton, Toolbar } from 'react-aria-components'
import { formatCount } from '../../../../engine/errors/wording.js'
import type { Filter } from '../../../../engine/inspect/query/query-types.js'
import { Button } from '../../ui/index.js'
import { hasFilter } from '../query/filter-list.js'
import type { Filtering } from './HistogramChart.js'

export interface CountRow {
  name: string
  colour: string
  /** One for each column. */
  counts: number[]
  filter: Filter
}

interface CountBarsProps extends Filtering {
  label: string
  rows: CountRow[]
  /** Heads the columns of counts. With one column there is no head. */
  columns: string[]
  /** The column that the bars draw. */
  drawn: number
}

const FIRST_ROWS = 10
const MORE_ROWS = 200

/** A bar for each class or category, with its counts beside it. */
export function CountBars({ label, rows, columns, drawn, filters, onToggle }: CountBarsProps): ReactNode {
  const [shown, setShown] = useState(FIRST_ROWS)
  const largest = rows.reduce((most, { counts }) => Math.max(most, counts[drawn]), 1)
  const widest = rows.reduce((most, { counts }) => Math.max(most, ...counts), 0)
  const countClass = (column: number): string => `count-cell ${column === drawn ? '' : 'muted'}`
  return (
    <div
      className="count-bars"
      style={{ '--count-width': `${Math.max(4, formatCount(widest).length)}ch` } as CSSProperties}
    >
      {columns.length > 1 && (
        <p className="count-row count-head" aria-hidden>
          <span className="spacer" />
          {columns.map((name, column) => (
            <span key={name} className={`${countClass(column)} truncate`} title={name}>
              {name}
            </span>
          ))}
        </p>
      )}
      <Toolbar orientation="vertical" aria-label={label}>
        {rows.slice(0, shown).map(({ name, colour, counts, filter }, row) => (
          <AriaButton
            key={row}
            className="count-row"
            aria-label={`${name}: ${counts.map((count, column) => `${formatCount(count)} in ${columns[column]}`).join(', ')}`}
            aria-pressed={hasFilter(filters, filter)}
            onPress={() => onToggle(filter)}
          >
            <bdi className="count-name truncate" title={name}>
              {name || '(empty)'}
            </bdi>
            <span className="count-track">
              {counts[drawn] > 0 && (
                <span style={{ width: `${(100 * counts[drawn]) / largest}%`, background: colour }} />
              )}
            </span>
            {counts.map((count, column) => (
              <span key={column} className={count === 0 ? 'count-cell count-none' : countClass(column)}>
                {formatCount(count)}
              </span>
            ))}
          </AriaButton>
        ))}
      </Toolbar>
      {rows.length > shown && (
        <Button variant="quiet" size="small" onPress={() => setShown(shown + MORE_ROWS)}>
          Show {formatCount(Math.min(MORE_ROWS, rows.length - shown))} more
        </Button>
      )}
    </div>
  )
}
