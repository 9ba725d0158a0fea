import { useVirtualizer } from '@tanstack/react-virtual'
import { Maximize2 } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import type { Finding, KindSummary } from '../../../engine/inspect/health/report/report.js'
import { SampleThumbnail } from '../browse/preview/index.js'
import { showInBrowse } from '../browse/show-in-browse.js'
import { excludeSamples, restoreSamples, useExcluded, useSource } from '../store/index.js'
import { Badge, Button, IconButton } from '../ui/index.js'

const THUMBNAIL_SIZE = 64
const ROW_HEIGHT = THUMBNAIL_SIZE + 12

/** A finding about a class has no sample to exclude, and comes without `excluded`. */
function Row({
  finding,
  excluded,
  stays,
}: {
  finding: Finding
  excluded?: ReadonlySet<string>
  stays: boolean
}): ReactNode {
  const { split, index, key, message, related, field } = finding
  const pictured = index === null ? related : { split, index }
  const { code } = useSource()
  const isExcluded = excluded?.has(key)
  const action = isExcluded ? 'Restore' : 'Exclude'
  return (
    <>
      <span className="health-thumbnail" data-excluded={isExcluded || undefined} style={{ width: THUMBNAIL_SIZE }}>
        {pictured && (
          <SampleThumbnail
            split={pictured.split}
            index={pictured.index}
            field={excluded && field}
            size={THUMBNAIL_SIZE}
          />
        )}
      </span>
      <div className="health-text">
        <div className="health-name">
          <span className="health-key truncate" title={key}>
            {key || message}
          </span>
          <Badge>{split}</Badge>
          {isExcluded ? (
            <Badge tone="warning">Excluded</Badge>
          ) : (
            excluded && stays && <Badge tone="success">Stays</Badge>
          )}
        </div>
        <p className="health-message muted" title={message}>
          {key ? message : related && `Shown: ${related.key}, from ${related.split}.`}
        </p>
      </div>
      {index !== null && (
        <IconButton
          label={`Show ${key} in Browse`}
          icon={Maximize2}
          size="small"
          onPress={() => showInBrowse(split, index)}
        />
      )}
      {excluded && !code && (
        <Button
          variant="quiet"
          size="small"
          className="health-toggle"
          aria-label={`${action} ${key}`}
          onPress={() => (isExcluded ? restoreSamples : excludeSamples)([key])}
        >
          {action}
        </Button>
      )}
    </>
  )
}

interface FindingListProps {
  summary: KindSummary
  findings: Finding[]
  /** What excluding the whole group would add. */
  surplus: ReadonlySet<string>
}

export function FindingList({ summary, findings, surplus }: FindingListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const excluded = useExcluded()
  const rows = useVirtualizer({
    count: findings.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  })
  return (
    <div ref={scroller} className="health-scroller" role="group" aria-label={summary.title} tabIndex={0}>
      <ul style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start, size }) => {
          const { set, key } = findings[index]
          return (
            <li
              key={index}
              className="health-row"
              aria-posinset={index + 1}
              aria-setsize={findings.length}
              data-set-continues={(set !== undefined && findings[index + 1]?.set === set) || undefined}
              style={{ top: start, height: size }}
            >
              <Row
                finding={findings[index]}
                excluded={summary.aboutClass ? undefined : excluded}
                stays={!surplus.has(key)}
              />
            </li>
          )
        })}
      </ul>
    </div>
  )
}
