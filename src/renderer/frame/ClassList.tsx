import { useState, type ReactNode } from 'react'
import { formatCount, namedClasses } from '../../../engine/errors/wording.js'
import { call } from '../ipc.js'
import type { CurrentSource } from '../store/dataset.js'
import { useViewActive } from '../store/index.js'
import { GrowingList } from '../ui/GrowingList.js'
import { classColour, Section, useQuery } from '../ui/index.js'

const QUICK_TO_COUNT = 10_000

/** Each class with its samples in the split on show. */
export function ClassList({ source: { split, length, fields, classes } }: { source: CurrentSource }): ReactNode {
  const [known, setKnown] = useState(new Map<string, number[] | undefined>())
  // Counting may read every shard, which must not slow what Tune measures.
  const waits = (useViewActive('Tune') && length > QUICK_TO_COUNT) || known.has(split)
  useQuery(waits ? null : split, async (options) => {
    const counted = await call('workspace.classCounts', split, options)
    setKnown((before) => new Map(before).set(split, counted))
  })
  const counts = known.get(split)
  const counted = fields.some(({ objects, classes }) => objects && classes) ? 'Objects' : 'Samples'
  const named = namedClasses(classes)
  return (
    <Section title="Classes" detail={formatCount(named.length)}>
      <GrowingList
        rowClassName="sidebar-row"
        items={named}
        row={({ name, label }) => (
          <>
            <span className="swatch" style={{ background: classColour(label) }} />
            <span className="truncate" title={`${name}, label ${label}`}>
              {name}
            </span>{' '}
            <span className="sidebar-value" title={`${counted} in ${split}`}>
              {counts && formatCount(counts[label] ?? 0)}
            </span>
          </>
        )}
      />
    </Section>
  )
}
