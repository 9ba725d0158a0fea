import type { ReactNode } from 'react'
import { plural } from '../../../engine/errors/wording.js'
import type { Preview, TextPreview } from '../../../engine/inspect/preview/preview-types.js'
import type { BatchSample, SampleCell } from '../../../engine/service/calls/batches.js'
import { useSource } from '../store/index.js'
import { classColour } from '../ui/index.js'
import { useOriginal } from './pictures.js'

/** Those of an image's objects that can be seen. Undefined for an image that cannot have any. */
function countIn(preview: Preview | undefined): number | undefined {
  const objects = preview?.kind === 'image' ? preview.overlay?.objects : undefined
  return objects?.filter(({ flaw }) => flaw !== 'empty' && flaw !== 'inverted').length
}

function ObjectCount({ index, cell, size }: { index: number; cell: SampleCell; size: number }): ReactNode {
  const kept = countIn(cell.preview) ?? 0
  const stored = countIn(useOriginal(index, cell.name, size)) ?? kept
  return (
    <span className={kept < stored ? 'truncate batches-lost' : 'truncate'}>
      {kept < stored ? `${kept} of ${plural(stored, 'object')} kept` : plural(kept, 'object')}
    </span>
  )
}

function Shares({ shares = [] }: TextPreview): ReactNode {
  return (
    <span className="batches-shares" aria-hidden>
      {shares.map((each) => (
        <span key={each.label} style={{ width: `${100 * each.share}%`, background: classColour(each.label) }} />
      ))}
    </span>
  )
}

/** What goes under a sample's pictures, which are `size` wide: its label, the count of its objects, or some text. */
export function Caption({ sample: { index, key, cells }, size }: { sample: BatchSample; size: number }): ReactNode {
  const { code } = useSource()
  const texts = cells.flatMap(({ preview }) => ('text' in preview ? [preview] : []))
  const label = texts.find(({ kind }) => kind === 'label')
  // Python code has no originals to compare with.
  const withObjects = code ? undefined : cells.find(({ preview }) => countIn(preview) !== undefined)
  const text = (label ?? texts.at(0))?.text ?? (key === `#${index}` ? '' : key)
  return (
    <>
      {label?.shares && <Shares {...label} />}
      <span className="batches-caption">
        {withObjects && !label ? (
          <ObjectCount index={index} cell={withObjects} size={size} />
        ) : (
          <span className="truncate" title={text}>
            {text}
          </span>
        )}{' '}
        <span className="muted">#{index}</span>
      </span>
    </>
  )
}
