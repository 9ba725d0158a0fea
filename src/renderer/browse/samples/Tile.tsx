import { EyeOff } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { formatCount } from '../../../../engine/errors/wording.js'
import { describeObjects } from '../../objects/ObjectOverlay.js'
import { isRowKey } from '../fields.js'
import { Picture, sideFor, useSamplePreview } from '../preview/index.js'
import type { SamplesProps } from './use-cursor.js'
import { ValueText } from './ValueText.js'

interface TileProps extends Pick<SamplesProps, 'selection' | 'excluded' | 'onOpen'> {
  split: string
  position: number
  field: string
  caption?: string
  width: number
  height: number
  /** Given to the tile under the cursor, and to no other. */
  id?: string
}

/** Narrower tiles have room for the label alone. */
const INDEX_FROM_WIDTH = 104

export const Tile = memo(function Tile(props: TileProps): ReactNode {
  const { split, selection, position, field, caption, width, height, id, excluded, onOpen } = props
  const fields = caption === undefined ? [field] : [field, caption]
  const sample = useSamplePreview({ split, selection, position, fields, side: sideFor(Math.max(width, height)) })
  const { index, key = '' } = sample?.identity ?? {}
  const picture = sample?.values.get(field)
  const objects = picture?.kind === 'image' ? picture.overlay?.objects : undefined
  const own = caption === undefined ? undefined : sample?.values.get(caption)
  const captionValue =
    objects && own?.kind !== 'label' ? { kind: 'text' as const, text: describeObjects(objects) } : own
  const showsIndex = width >= INDEX_FROM_WIDTH || (!captionValue && isRowKey(key))
  return (
    <div
      id={id}
      role="gridcell"
      className="tile"
      style={{ width }}
      title={key}
      aria-selected={id !== undefined}
      data-index={index}
      data-excluded={excluded.has(key) || undefined}
      onClick={() => onOpen(position)}
      onDoubleClick={() => onOpen(position, true)}
    >
      <Picture snug preview={picture} width={width} height={height} />
      {excluded.has(key) && (
        <span className="tile-mark badge tone-warning">
          <EyeOff aria-hidden />
          <span className={width < INDEX_FROM_WIDTH ? 'visually-hidden' : ''}>Excluded</span>
        </span>
      )}
      <span className="tile-caption">
        {captionValue ? (
          <ValueText preview={captionValue} />
        ) : (
          !isRowKey(key) && <span className="truncate">{key.split('/').at(-1)}</span>
        )}
        <span className={showsIndex ? 'tile-index' : 'visually-hidden'}>
          {index !== undefined && formatCount(index)}
        </span>
      </span>
    </div>
  )
})
