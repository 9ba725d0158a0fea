import { ImageOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { isSampleFault } from '../../../../engine/errors/errors.js'
import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import { ObjectOverlay } from '../../objects/ObjectOverlay.js'
import { HeatMap } from './HeatMap.js'
import { RasterCanvas } from './RasterCanvas.js'
import { Waveform } from './Waveform.js'
import './preview.css'

function contentOf(preview: Preview, across: number, down: number): ReactNode {
  switch (preview.kind) {
    case 'image': {
      const { raster, overlay, shape } = preview
      const [height, width] = shape.slice(-2)
      const frame = { width, height, scale: Math.min(across / width, down / height) }
      return (
        <>
          <RasterCanvas raster={raster} />
          {overlay && <ObjectOverlay overlay={overlay} frame={frame} />}
        </>
      )
    }
    case 'audio':
      return <Waveform envelope={preview.envelope} />
    case 'tensor':
      return <HeatMap tensor={preview} />
    case 'missing':
      return <span className="picture-note missing-value">missing</span>
    case 'error':
      return (
        <span className="picture-note picture-error" title={preview.error.message}>
          <ImageOff
            role="img"
            aria-label={isSampleFault(preview.error) ? 'Unreadable' : 'Not shown'}
            aria-hidden={false}
          />
          <span>{preview.error.message.split('\n')[0]}</span>
        </span>
      )
    default:
      return (
        <span className="picture-note picture-text">
          <span>{preview.text}</span>
        </span>
      )
  }
}

/** How far an image's proportions may be from its box's, as a factor, for it to count as nearly fitting. */
const FILLS_WITHIN = 1.2

function fills(preview: Preview | undefined, proportion: number): boolean {
  if (preview?.kind !== 'image' || preview.overlay) return false
  const mismatch = preview.raster.width / preview.raster.height / proportion
  return Math.max(mismatch, 1 / mismatch) <= FILLS_WITHIN
}

interface PictureProps {
  preview?: Preview
  width: number
  height: number
  /** Lets an image that nearly fits be trimmed. Leave it off under an overlay, which would no longer line up. */
  snug?: boolean
}

/** Any value, drawn inside a box of this size. */
export function Picture({ preview, width, height, snug }: PictureProps): ReactNode {
  return (
    <span
      className="picture"
      style={{ width, height }}
      data-small={height < 72 || undefined}
      data-fills={(snug && fills(preview, width / height)) || undefined}
      aria-busy={!preview}
    >
      {preview && contentOf(preview, width, height)}
    </span>
  )
}
