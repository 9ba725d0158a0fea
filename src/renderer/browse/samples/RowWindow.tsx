import type { ReactNode } from 'react'
import type { VirtualRows } from './use-virtual-rows.js'

interface RowWindowProps {
  virtual: VirtualRows
  width?: number
  children: (row: number) => ReactNode
}

/** The rows that are rendered, in their place inside an element as tall as all of them. */
export function RowWindow({ virtual: { rows, height, top }, width, children }: RowWindowProps): ReactNode {
  return (
    <div className="samples-extent" style={{ width, height }}>
      <div role="rowgroup" className="samples-window" style={{ top }}>
        {rows.map(children)}
      </div>
    </div>
  )
}
