import { useEffect, useEffectEvent, type ReactNode } from 'react'
import type { Field } from '../../../../engine/dataset/sample.js'
import { useSource } from '../../store/index.js'
import { captionField } from '../fields.js'
import { RowWindow } from './RowWindow.js'
import { Tile } from './Tile.js'
import { useCursor, type SamplesProps } from './use-cursor.js'
import { useClientSize, useVirtualRows } from './use-virtual-rows.js'
import './samples.css'

interface SampleGridProps extends SamplesProps {
  field: Field
  /** The least width of a tile. Tiles stretch to fill each row. */
  tileWidth: number
  onZoom: (steps: number) => void
}

const MARGIN = 16
const GAP = 8
const CAPTION_HEIGHT = 24
const ZOOM_KEYS: Partial<Record<string, number>> = { '+': 1, '=': 1, '-': -1 }

/** Height over width: the field's own where that is fixed, and otherwise that of most photos. */
function proportionOf({ kind, shape, view }: Field): number {
  const [height, width] = view?.channelsLast ? shape : shape.slice(-2)
  if (kind === 'audio') return 0.5
  return height && width ? Math.max(0.5, Math.min(1.5, height / width)) : 0.75
}

export function SampleGrid({ field, tileWidth, onZoom, ...props }: SampleGridProps): ReactNode {
  const { selection, count, cursor, excluded, scroller, onOpen } = props
  const { split, fields } = useSource()
  const view = useClientSize(scroller)
  const room = view.width - 2 * MARGIN + GAP
  const columns = Math.max(1, Math.floor(room / (tileWidth + GAP)))
  const width = Math.max(1, Math.floor(room / columns - GAP))
  const height = Math.round(width * proportionOf(field))
  const rowHeight = height + CAPTION_HEIGHT + GAP
  const virtual = useVirtualRows(scroller, {
    order: `${selection}:${split}`,
    count,
    columns,
    rowHeight,
    viewHeight: view.height,
  })
  const { cursorId, scrollerProps } = useCursor(props, virtual, columns)
  const shared = {
    split,
    selection,
    excluded,
    onOpen,
    width,
    height,
    field: field.name,
    caption: captionField(fields)?.name,
  }

  // A pinch on a trackpad arrives as the wheel with Control held.
  const onWheel = useEffectEvent((event: WheelEvent) => event.ctrlKey && onZoom(-event.deltaY / 100))
  useEffect(() => {
    const element = scroller.current
    element?.addEventListener('wheel', onWheel, { passive: true })
    return () => element?.removeEventListener('wheel', onWheel)
  }, [scroller])

  return (
    <div
      {...scrollerProps}
      className="samples sample-grid"
      aria-rowcount={Math.ceil(count / columns)}
      aria-colcount={columns}
      onKeyDownCapture={({ key, ctrlKey, metaKey }) => !ctrlKey && !metaKey && ZOOM_KEYS[key] && onZoom(ZOOM_KEYS[key])}
    >
      <RowWindow virtual={virtual}>
        {(row) => (
          <div
            key={row}
            role="row"
            aria-rowindex={row + 1}
            className="tile-row"
            style={{ height: rowHeight, gap: GAP, paddingLeft: MARGIN }}
          >
            {Array.from({ length: Math.min(columns, count - row * columns) }, (_, column) => {
              const position = row * columns + column
              return (
                <Tile
                  key={position}
                  {...shared}
                  position={position}
                  id={position === cursor?.position ? cursorId : undefined}
                />
              )
            })}
          </div>
        )}
      </RowWindow>
    </div>
  )
}
