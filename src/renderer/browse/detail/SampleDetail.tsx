import { ChevronLeft, ChevronRight, Copy, Eye, EyeOff, FolderOpen } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { formatCount } from '../../../../engine/errors/wording.js'
import { call } from '../../ipc.js'
import { LayersButton } from '../../objects/LayersButton.js'
import { excludeSamples, restoreSamples, showError, useMachine, useSource } from '../../store/index.js'
import { useOnServer } from '../../store/on-server.js'
import { Badge, Button, IconButton, ScrollArea, Spinner } from '../../ui/index.js'
import { visualFields } from '../fields.js'
import { isRowKey } from '../fields.js'
import { useSamplePreview } from '../preview/index.js'
import { CopyButton, FieldDetail } from './FieldDetail.js'
import './detail.css'

const DETAIL_SIDE = 2048
const FIELDS_AT_ONCE = 50

interface SampleDetailProps {
  selection?: number
  position: number
  count: number
  excluded: ReadonlySet<string>
  onMove: (position: number) => void
}

export function SampleDetail({ selection, position, count, excluded, onMove }: SampleDetailProps): ReactNode {
  const { split, fields: all, code } = useSource()
  const machine = useMachine()
  const onServer = useOnServer()
  const [shown, setShown] = useState(FIELDS_AT_ONCE)
  const fields = [...new Set([...visualFields(all), ...all])].slice(0, shown)
  const loaded = useSamplePreview({
    split,
    selection,
    position,
    fields: fields.map(({ name }) => name),
    side: DETAIL_SIDE,
  })
  // The last sample stays until the next arrives, so that stepping through them neither flickers nor loses the zoom.
  const [sample, setSample] = useState(loaded)
  if (loaded && loaded !== sample) setSample(loaded)
  if (!sample)
    return (
      <div className="state" aria-busy>
        <Spinner label="Loading the sample" />
      </div>
    )

  const { index = position, key } = sample.identity ?? {}
  const isExcluded = key !== undefined && excluded.has(key)
  return (
    <div className="detail" aria-busy={!loaded}>
      <div className="detail-header">
        <div className="detail-row">
          <h2>Sample {formatCount(index)}</h2>
          {isExcluded && <Badge tone="warning">Excluded</Badge>}
          <span className="spacer" />
          <span className="detail-layers">
            <LayersButton />
          </span>
          <IconButton
            size="small"
            icon={ChevronLeft}
            label="Previous sample"
            repeats
            isDisabled={position === 0}
            onPress={() => onMove(position - 1)}
          />
          <IconButton
            size="small"
            icon={ChevronRight}
            label="Next sample"
            repeats
            isDisabled={position >= count - 1}
            onPress={() => onMove(position + 1)}
          />
        </div>
        {key !== undefined && (
          <div className="detail-row">
            <bdi className="detail-key">{key}</bdi>
            <CopyButton name="the key" text={key} />
          </div>
        )}
      </div>
      <ScrollArea label="Fields of the sample" className="detail-fields">
        {fields.map((field) => {
          const preview = sample.values.get(field.name)
          return preview && <FieldDetail key={field.name} split={split} index={index} field={field} preview={preview} />
        })}
        {shown < all.length && (
          <Button variant="quiet" onPress={() => setShown(shown + FIELDS_AT_ONCE)}>
            Show more fields
          </Button>
        )}
      </ScrollArea>
      {key !== undefined && !(code && isRowKey(key)) && (
        <div className="detail-actions">
          <Button
            icon={machine || onServer ? Copy : FolderOpen}
            onPress={() => void call('browse.reveal', { split, index }).catch(showError)}
          >
            {onServer ? 'Copy URL' : machine ? 'Copy path' : 'Reveal in folder'}
          </Button>
          {!code && (
            <Button
              icon={isExcluded ? Eye : EyeOff}
              onPress={() => (isExcluded ? restoreSamples : excludeSamples)([key])}
            >
              {isExcluded ? 'Include' : 'Exclude'}
            </Button>
          )}
        </div>
      )}
    </div>
  )
}
