import { useState, type ReactNode } from 'react'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import type { Positions } from '../../../engine/inspect/statistics/statistics-types.js'
import { useSource } from '../store/index.js'
import './objects.css'

/** Where the centres of boxes lie, with every image stretched to the same shape. */
export function PositionMap({ positions: { seen, side, counts, outside } }: { positions: Positions }): ReactNode {
  const { length } = useSource()
  const [pointed, setPointed] = useState<number>()
  const most = Math.max(...counts)
  if (most + outside === 0) return null
  const facts = [
    outside > 0 && `${formatCount(outside)} outside`,
    seen < length ? `from ${plural(seen, 'sample')}` : `up to ${formatCount(most)} in a cell`,
  ]
  return (
    <div>
      <p className="chart-heading">
        <span>Centres</span>
        <span className="truncate muted">
          {pointed === undefined ? facts.filter(Boolean).join(' · ') : plural(counts[pointed], 'object')}
        </span>
      </p>
      <div
        className="objects-positions"
        style={{ gridTemplateColumns: `repeat(${side}, 1fr)` }}
        role="img"
        aria-label="Where the centres of objects lie in their images"
        onPointerLeave={() => setPointed(undefined)}
      >
        {counts.map((count, cell) => (
          <span
            key={cell}
            style={{ opacity: count && 0.12 + (0.88 * count) / most }}
            onPointerEnter={() => setPointed(cell)}
          />
        ))}
      </div>
    </div>
  )
}
