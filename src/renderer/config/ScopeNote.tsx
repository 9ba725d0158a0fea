import type { ReactNode } from 'react'
import { labelOf } from './schema-tools.js'
import type { ViewedSplit } from './viewed-split.js'

/** Says whose values the panel shows, where a dataset has several splits. */
export function ScopeNote({ split: { name, isMain, derived, own, source } }: { split: ViewedSplit }): ReactNode {
  if (isMain && Object.keys(source.splits).length < 2) return null
  // Its lines neither come nor wrap with an edit, which would move the controls under the pointer.
  const legend = (origin: string, title: string, keys: string[]): ReactNode => {
    const text = `${title}: ${keys.map((key) => labelOf(key).toLowerCase()).join(', ') || 'nothing'}`
    return (
      <p className="truncate" title={text}>
        <span className="override-mark" data-origin={origin} /> {text}
      </p>
    )
  }
  return (
    <div className="config-scope" role="note">
      <p>
        Settings of <strong>{name}</strong>.{' '}
        {isMain ? 'Other splits start from them.' : 'Edits to batching apply to it only.'}
      </p>
      {(!isMain || own.length > 0) && legend('override', 'Its own', own)}
      {!isMain && legend('derived', 'Derived', derived)}
    </div>
  )
}
