import { Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Field } from '../../../../engine/dataset/sample.js'
import { formatBytes, formatShape } from '../../../../engine/errors/wording.js'
import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import { call } from '../../ipc.js'
import { WithObjectList } from '../../objects/ObjectList.js'
import { ObjectOverlay } from '../../objects/ObjectOverlay.js'
import { AudioPlayer } from '../../sound/AudioPlayer.js'
import { showError, showToast, useViewActive } from '../../store/index.js'
import { Conversation } from '../../text/Conversation.js'
import { Callout, IconButton } from '../../ui/index.js'
import { RasterCanvas } from '../preview/index.js'
import { ValueText } from '../samples/ValueText.js'
import { TensorDetail } from './TensorDetail.js'
import { ZoomPane } from './ZoomPane.js'

/** Longer text gets a box of its own. */
const INLINE_LENGTH = 24

export function CopyButton({ name, text }: { name: string; text: string }): ReactNode {
  const copy = (): void =>
    void call('app.copyText', text).then(() => showToast({ tone: 'success', message: `Copied ${name}.` }), showError)
  return <IconButton size="small" icon={Copy} label={`Copy ${name}`} onPress={copy} />
}

interface FieldDetailProps {
  split: string
  index: number
  field: Field
  preview: Preview
}

function Body({ split, index, field: { name }, preview }: FieldDetailProps): ReactNode {
  const active = useViewActive('Browse')
  switch (preview.kind) {
    case 'image': {
      const [height, width] = preview.shape.slice(-2)
      const { raster, overlay } = preview
      return (
        <WithObjectList overlay={overlay}>
          <ZoomPane label={`${name}, zoomable`} width={width} height={height}>
            {(scale) => (
              <>
                <RasterCanvas raster={raster} label={name} pixelated={scale >= 3} />
                {overlay && <ObjectOverlay overlay={overlay} frame={{ width, height, scale }} />}
              </>
            )}
          </ZoomPane>
          {raster.width < width && (
            <p className="muted">
              Reduced to {raster.width}×{raster.height} px for display.
            </p>
          )}
        </WithObjectList>
      )
    }
    case 'audio':
      return <AudioPlayer key={index} split={split} index={index} field={name} audio={preview} active={active} />
    case 'tensor':
      return <TensorDetail name={name} tensor={preview} />
    case 'error':
      return <Callout tone="danger">{preview.error.message}</Callout>
    case 'missing':
      return null
    default:
      if (preview.conversation) return <Conversation name={name} {...preview.conversation} />
      return (
        <>
          <div
            className={`detail-box detail-text value-${preview.kind}-kind`}
            role="group"
            aria-label={`Value of ${name}`}
            tabIndex={0}
          >
            <bdi>{preview.text}</bdi>
          </div>
          {preview.clipped && <p className="muted">This is the start of a longer value.</p>}
        </>
      )
  }
}

export function FieldDetail(props: FieldDetailProps): ReactNode {
  const { field, preview } = props
  const inline =
    preview.kind === 'missing' ||
    ('text' in preview && preview.text.length <= INLINE_LENGTH && !preview.text.includes('\n'))
  // Its values are listed under its image.
  const isListed = field.objects !== undefined && preview.kind === 'tensor'
  const facts =
    'shape' in preview
      ? [
          preview.dtype,
          formatShape(preview.shape),
          ...(preview.fileBytes === undefined ? [] : [formatBytes(preview.fileBytes)]),
        ]
      : [field.dtype ?? field.kind]
  return (
    <div
      className={inline || isListed ? 'detail-field detail-inline' : 'detail-field'}
      role="group"
      aria-label={field.name}
    >
      <div className="detail-row">
        <h3 className="truncate" title={field.name}>
          {field.name}
        </h3>
        <span className="detail-facts">{facts.join(' · ')}</span>
        {inline && (
          <span className="detail-value">
            <ValueText preview={preview} />
          </span>
        )}
        {'label' in preview && preview.text !== String(preview.label) && <span className="muted">{preview.label}</span>}
        {'text' in preview && <CopyButton name={field.name} text={preview.text} />}
      </div>
      {!inline && !isListed && <Body {...props} />}
    </div>
  )
}
