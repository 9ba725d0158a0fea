import type { ReactNode } from 'react'
import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import { ConversationLine } from '../../text/Conversation.js'
import { classColour } from '../../ui/index.js'

export function ClassSwatch({ label }: { label: number }): ReactNode {
  return <span className="swatch" style={{ background: classColour(label) }} />
}

/** A value in words, for a caption or a cell. Images and sound have none. */
export function ValueText({ preview }: { preview: Preview }): ReactNode {
  switch (preview.kind) {
    case 'image':
    case 'audio':
      return null
    case 'missing':
      return <span className="value-text missing-value">missing</span>
    case 'error':
      return (
        <span className="value-text value-error" title={preview.error.message}>
          {preview.error.message.split('\n')[0]}
        </span>
      )
    case 'tensor': {
      const [start = []] = preview.corner
      const more = preview.shape.reduce((size, length) => size * length, 1) > start.length
      return <span className="value-text muted">{`[${start.join(', ')}${more ? ', …' : ''}]`}</span>
    }
    default:
      if (preview.conversation) {
        return (
          <span className="value-text value-text-kind">
            <ConversationLine turns={preview.conversation.turns} />
            {preview.conversation.clipped && '…'}
          </span>
        )
      }
      return (
        <>
          {preview.label !== undefined && <ClassSwatch label={preview.label} />}
          <bdi className={`value-text value-${preview.kind}-kind`}>
            {preview.clipped ? `${preview.text}…` : preview.text}
          </bdi>
        </>
      )
  }
}
