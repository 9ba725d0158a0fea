import type { ReactNode } from 'react'
import { formatCount } from '../../../engine/errors/wording.js'
import { call } from '../ipc.js'
import type { CurrentSource } from '../store/dataset.js'
import { GrowingList } from '../ui/GrowingList.js'
import { Section, seriesColour, useQuery } from '../ui/index.js'

/** Each class with its samples in the split on show. */
export function ClassList({ source: { sourceId, split, classes } }: { source: CurrentSource }): ReactNode {
  const counts = useQuery([sourceId, split], (options) => call('workspace.classCounts', split, options)).data
  return (
    <Section title="Classes" detail={formatCount(classes.length)}>
      <GrowingList
        rowClassName="sidebar-row"
        items={classes}
        row={(name, label) => (
          <>
            <span className="swatch" style={{ background: seriesColour(label) }} />
            <span className="truncate" title={`${name}, label ${label}`}>
              {name}
            </span>{' '}
            <span className="sidebar-value" title={`Samples in ${split}`}>
              {counts && formatCount(counts[label] ?? 0)}
            </span>
          </>
        )}
      />
    </Section>
  )
}
