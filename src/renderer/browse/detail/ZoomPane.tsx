import { Minus, Plus } from 'lucide-react'
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type PointerEvent, type ReactNode } from 'react'
import { Button, IconButton } from '../../ui/index.js'
import { useClientSize, type Size } from '../samples/use-virtual-rows.js'

const STEP = 1.5
/** Zooming ends when one pixel covers this many. */
const LARGEST_SCALE = 48

interface ZoomPaneProps extends Size {
  label: string
  /** Draws the content, to fill its parent. `scale` is how many CSS pixels each of its own covers. */
  children: (scale: number) => ReactNode
}

/** Fits content of this size to the pane, then zooms by button, key or Control and the wheel, and pans by drag. */
export function ZoomPane({ label, width, height, children }: ZoomPaneProps): ReactNode {
  const pane = useRef<HTMLDivElement>(null)
  const view = useClientSize(pane)
  const [zoom, setZoom] = useState(1)
  /** The point of the content, in shares of its size, that should stay under a point of the pane. */
  const anchor = useRef({ x: 0, y: 0, shareX: 0, shareY: 0 })
  const fit = Math.min(view.width / width, view.height / height)
  const scale = fit * zoom
  const magnification = scale < 10 ? `${Math.round(scale * 100)}%` : `${Math.round(scale)}×`

  function zoomBy(factor: number, x = view.width / 2, y = view.height / 2): void {
    if (!pane.current) return
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = pane.current
    anchor.current = { x, y, shareX: (scrollLeft + x) / scrollWidth, shareY: (scrollTop + y) / scrollHeight }
    setZoom(Math.max(1, Math.min(Math.max(4, LARGEST_SCALE / fit), zoom * factor)))
  }

  useLayoutEffect(() => {
    const { x, y, shareX, shareY } = anchor.current
    pane.current?.scrollTo(shareX * pane.current.scrollWidth - x, shareY * pane.current.scrollHeight - y)
  }, [zoom])

  const onWheel = useEffectEvent((event: WheelEvent, element: HTMLElement) => {
    if (!event.ctrlKey) return
    event.preventDefault()
    const { left, top } = element.getBoundingClientRect()
    zoomBy(STEP ** (-event.deltaY / 100), event.clientX - left, event.clientY - top)
  })
  useEffect(() => {
    const element = pane.current
    const listeners = new AbortController()
    element?.addEventListener('wheel', (event) => onWheel(event, element), { passive: false, signal: listeners.signal })
    return () => listeners.abort()
  }, [])

  function pan({ currentTarget, pointerId, movementX, movementY }: PointerEvent): void {
    if (currentTarget.hasPointerCapture(pointerId)) currentTarget.scrollBy(-movementX, -movementY)
  }

  return (
    <div className="zoom">
      <div
        ref={pane}
        className="zoom-pane"
        style={{ aspectRatio: Math.max(1, Math.min(2, width / height)) }}
        role="group"
        aria-label={label}
        tabIndex={0}
        data-zoomed={zoom > 1 || undefined}
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={pan}
        onKeyDown={({ key }) => (key === '+' || key === '=' ? zoomBy(STEP) : key === '-' && zoomBy(1 / STEP))}
      >
        <div style={{ width: Math.floor(width * scale), height: Math.floor(height * scale) }}>{children(scale)}</div>
      </div>
      <div className="zoom-controls">
        <IconButton size="small" icon={Minus} label="Zoom out" repeats onPress={() => zoomBy(1 / STEP)} />
        <Button
          size="small"
          variant="quiet"
          aria-label={`${magnification}, fit to the pane`}
          onPress={() => setZoom(1)}
        >
          {magnification}
        </Button>
        <IconButton size="small" icon={Plus} label="Zoom in" repeats onPress={() => zoomBy(STEP)} />
      </div>
    </div>
  )
}
