import { useEffectEvent, useLayoutEffect, useRef, useState, type RefObject } from 'react'

/** Browsers cap an element's height, and place things inexactly well before the cap. Past this, the scroll is scaled. */
const MOST_PIXELS = 4_000_000
/** Rows loaded ahead at each end while scrolling. After a jump they would only delay those in sight. */
const SPARE_ROWS = 1

export interface Size {
  width: number
  height: number
}

/** The size inside an element's scrollbars. */
export function useClientSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 })
  useLayoutEffect(() => {
    const target = element.current
    if (!target) return
    const measure = (): void => setSize({ width: target.clientWidth, height: target.clientHeight })
    const observer = new ResizeObserver(measure)
    observer.observe(target)
    measure()
    return () => observer.disconnect()
  }, [element])
  return size
}

interface Geometry {
  /** Names what is listed. When it changes, the scroll goes back to the top. */
  order: string
  count: number
  columns: number
  rowHeight: number
  /** The height in which rows show, below any header. */
  viewHeight: number
}

export interface VirtualRows {
  /** The rows to render, which may be none. */
  rows: number[]
  /** The first row in sight. */
  topRow: number
  /** The height of the element that scrolls. */
  height: number
  /** Where in that element the first of `rows` lies. */
  top: number
  rowsPerPage: number
  /** Scrolls as little as will show an item, or else brings it to the middle from out of sight. */
  reveal: (position: number, centre?: boolean) => void
}

/**
 * Scrolls any number of rows. The true offset lives here: the scrollbar only stands for it in proportion, while the
 * wheel and the keys move it pixel for pixel.
 */
export function useVirtualRows(scroller: RefObject<HTMLElement | null>, geometry: Geometry): VirtualRows {
  const { order, count, columns, rowHeight, viewHeight } = geometry
  const rowCount = Math.ceil(count / columns)
  const height = Math.min(MOST_PIXELS, rowCount * rowHeight)
  const lastOffset = Math.max(0, rowCount * rowHeight - viewHeight)
  const lastScroll = Math.max(0, height - viewHeight)
  const scaled = lastOffset > lastScroll
  const [{ offset, scrollTop, jumped }, setPlace] = useState({ offset: 0, scrollTop: 0, jumped: false })
  /** Ahead of the state between renders. `topItem` keeps the place when the rows change size. */
  const live = useRef({ offset: 0, scrollTop: 0, topItem: 0, atEnd: false })

  function record(element: HTMLElement, to: number, topItem = (to / rowHeight) * columns): void {
    const jumped = Math.abs(to - live.current.offset) > 2 * viewHeight
    live.current = { offset: to, scrollTop: element.scrollTop, topItem, atEnd: topItem > 0 && to >= lastOffset - 1 }
    setPlace({ ...live.current, jumped })
  }

  function scrollTo(wanted: number, topItem?: number): void {
    const element = scroller.current
    if (!element) return
    const to = Math.max(0, Math.min(lastOffset, wanted))
    element.scrollTop = scaled ? (to / lastOffset) * lastScroll : to
    record(element, scaled ? to : element.scrollTop, topItem)
  }

  const onScroll = useEffectEvent((element: HTMLElement) => {
    const { scrollTop: moved } = element
    if (moved === live.current.scrollTop) return
    const atEnd = moved >= lastScroll - 1
    record(element, !scaled ? moved : atEnd ? lastOffset : Math.round((moved / lastScroll) * lastOffset))
  })
  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return
    event.preventDefault()
    scrollTo(live.current.offset + event.deltaY)
  })
  const keepPlace = useEffectEvent(() => {
    const { topItem, atEnd } = live.current
    // At the very end, resizing must not push the last row out of sight.
    scrollTo(atEnd ? lastOffset : Math.round(topItem / columns) * rowHeight, topItem)
  })

  useLayoutEffect(() => {
    const element = scroller.current
    const listeners = new AbortController()
    const { signal } = listeners
    element?.addEventListener('scroll', () => onScroll(element), { signal })
    if (scaled) element?.addEventListener('wheel', onWheel, { signal, passive: false })
    return () => listeners.abort()
  }, [scroller, scaled])
  useLayoutEffect(() => void (live.current = { ...live.current, topItem: 0, atEnd: false }), [order])
  useLayoutEffect(() => keepPlace(), [order, columns, rowHeight, lastOffset])

  const spare = jumped ? 0 : SPARE_ROWS
  const topRow = Math.floor(Math.min(offset, lastOffset) / rowHeight)
  const first = Math.max(0, topRow - spare)
  const end = viewHeight > 0 ? Math.min(rowCount, Math.ceil((offset + viewHeight) / rowHeight) + spare) : 0
  return {
    rows: Array.from({ length: Math.max(0, end - first) }, (_, at) => first + at),
    topRow,
    height,
    top: first * rowHeight - offset + scrollTop,
    rowsPerPage: Math.max(1, Math.floor(viewHeight / rowHeight)),
    reveal(position, centre = false) {
      const rowTop = Math.floor(position / columns) * rowHeight
      const nearest = Math.min(rowTop, Math.max(live.current.offset, rowTop + rowHeight - viewHeight))
      if (nearest !== live.current.offset) scrollTo(centre ? rowTop - (viewHeight - rowHeight) / 2 : nearest)
    },
  }
}
