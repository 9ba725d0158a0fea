import { useEffectEvent, useId, useLayoutEffect, type ComponentProps, type KeyboardEvent, type RefObject } from 'react'
import type { VirtualRows } from './use-virtual-rows.js'

/** The sample that the keys act on. Each move makes a new object, so that a repeated jump scrolls again. */
export interface Cursor {
  position: number
  /** Set by a jump, which also takes the focus. */
  jumped?: boolean
}

/** What the grid and the table have in common. */
export interface SamplesProps {
  selection?: number
  count: number
  cursor?: Cursor
  excluded: ReadonlySet<string>
  scroller: RefObject<HTMLDivElement | null>
  onMove: (position: number) => void
  /** Shows a sample in the detail pane, which takes the whole view if `large`. */
  onOpen: (position: number, large?: boolean) => void
}

/** Keeps the cursor in sight and moves it by key. Returns the scroller's props, and the id for the cursor's element. */
export function useCursor(
  { count, cursor, scroller, onMove, onOpen }: SamplesProps,
  { rows, topRow, rowsPerPage, reveal }: VirtualRows,
  columns: number,
): { cursorId: string; scrollerProps: ComponentProps<'div'> } {
  const cursorId = useId()
  const follow = useEffectEvent(() => cursor && reveal(cursor.position, cursor.jumped))
  const measured = rows.length > 0
  useLayoutEffect(() => {
    if (measured) follow()
  }, [cursor, measured, rowsPerPage, columns])
  useLayoutEffect(() => {
    if (cursor?.jumped) scroller.current?.focus()
  }, [cursor, scroller])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.altKey) return
    const from = cursor?.position ?? Math.min(count - 1, topRow * columns)
    const steps: Partial<Record<string, number>> = {
      ArrowUp: -columns,
      ArrowDown: columns,
      PageUp: -columns * rowsPerPage,
      PageDown: columns * rowsPerPage,
      Home: -count,
      End: count,
      // In a table, left and right scroll sideways.
      ...(columns > 1 && { ArrowLeft: -1, ArrowRight: 1 }),
    }
    const step = steps[event.key]
    if (event.key === 'Enter' || event.key === ' ') onOpen(from, event.key === ' ')
    else if (step === undefined) return
    else onMove(!cursor && event.key.startsWith('Arrow') ? from : Math.max(0, Math.min(count - 1, from + step)))
    event.preventDefault()
  }

  const rendered = cursor !== undefined && rows.includes(Math.floor(cursor.position / columns))
  return {
    cursorId,
    scrollerProps: {
      ref: scroller,
      role: 'grid',
      tabIndex: 0,
      'aria-label': 'Samples',
      'aria-activedescendant': rendered ? cursorId : undefined,
      onKeyDown,
    },
  }
}
