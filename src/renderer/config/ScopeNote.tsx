import type { ReactNode } from 'react'
import { labelOf } from './schema-tools.js'
import type { ViewedSplit } from './viewed-split.js'

/** Says whose values the panel shows, where a dataset has several splits. */
export function ScopeNote({ split: { name, isMain, derived, own, source } }: { split: ViewedSplit }): ReactNode {
  if (isMain && Object.keys(source.splits).length < 2) return null
  const legend = (origin: string, title: string, keys: string[]): ReactNode =>
    keys.length > 0 && (
      <p>
        <span className="override-mark" data-origin={origin} /> {title}:{' '}
        {keys.map((key) => labelOf(key).toLowerCase()).join(', ')}
      </p>
    )
  return (
    <div className="config-scope" role="note">
      <p>
        Settings of <strong>{name}</strong>. {isMain ? 'Other splits start from them.' : 'Edits apply to it alone.'}
      </p>
      {legend('override', 'Its own', own)}
      {legend('derived', 'Derived', derived)}
    </div>
  )
}
