import { Inbox, SearchX } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import { useSource } from '../store/index.js'
import { Button, EmptyState, ErrorState, ProgressBar, Segmented, Select, Slider } from '../ui/index.js'
import { prefersGrid, visualFields, type BrowseField } from './fields.js'
import type { BrowseQuery } from './query/use-browse-query.js'
import { SampleGrid } from './samples/SampleGrid.js'
import { SampleTable } from './samples/SampleTable.js'
import type { SamplesProps } from './samples/use-cursor.js'

const SMALLEST_TILE = 48
const ZOOM_STEP = 1.25
const ZOOM_LEVELS = 10

/** Thumbnails the size of MNIST's start small, photos larger, and those with objects to make out larger still. */
function startingZoom(field: BrowseField | undefined, hasObjects: boolean): number {
  const width = field?.kind === 'audio' ? undefined : field?.shape.at(field.view?.channelsLast ? 1 : -1)
  return width && width <= 64 ? 1 : hasObjects ? 6 : 4
}

interface SamplesAreaProps extends SamplesProps {
  fields: BrowseField[]
  browse: BrowseQuery
}

/** The grid or the table, or the reason that there is nothing to show, above a bar with the count and the zoom. */
export function SamplesArea({ fields, browse, ...samples }: SamplesAreaProps): ReactNode {
  const { split, length } = useSource()
  const { count, excluded } = samples
  const { status, clear } = browse
  const visual = visualFields(fields)
  const [layout, setLayout] = useState(prefersGrid(fields) ? 'Grid' : 'Table')
  const [fieldName, setFieldName] = useState<string>()
  const [zoom, setZoom] = useState(
    startingZoom(
      visual[0],
      fields.some(({ objects }) => objects),
    ),
  )
  const gridField = layout === 'Grid' ? (visual.find(({ name }) => name === fieldName) ?? visual.at(0)) : undefined
  const zoomBy = (steps: number): void => setZoom((level) => Math.max(0, Math.min(ZOOM_LEVELS, level + steps)))
  const clearButton = <Button onPress={clear}>Clear filters</Button>

  function content(): ReactNode {
    if (status.error)
      return (
        <ErrorState
          title="Could not filter or sort"
          error={status.error}
          onRetry={status.retry}
          actions={clearButton}
        />
      )
    if (length === 0) return <EmptyState icon={Inbox} title={`The split “${split}” has no samples`} />
    if (count === 0) {
      return (
        <EmptyState icon={SearchX} title="No samples match" actions={clearButton}>
          Widen a filter, or remove one.
        </EmptyState>
      )
    }
    if (!gridField) return <SampleTable {...samples} fields={fields} sort={browse.query.sort} onSort={browse.setSort} />
    return <SampleGrid {...samples} field={gridField} tileWidth={SMALLEST_TILE * ZOOM_STEP ** zoom} onZoom={zoomBy} />
  }

  return (
    <>
      <div className="browse-samples" aria-busy={status.loading}>
        {content()}
      </div>
      {status.loading && (
        <div className="browse-working card">
          <ProgressBar {...(status.progress ?? { label: 'Filtering and sorting', done: 0 })} />
          <Button size="small" onPress={clear}>
            Cancel
          </Button>
        </div>
      )}
      <div className="browse-footer">
        <span className="truncate">
          <span role="status">
            {count < length && `${formatCount(count)} of `}
            {plural(length, 'sample')}
          </span>
          {excluded.size > 0 && <span className="muted"> · {plural(excluded.size, 'exclusion')} in the config</span>}
        </span>
        <span className="spacer" />
        {gridField && visual.length > 1 && (
          <Select
            label="Show"
            width={120}
            options={visual.map(({ name }) => name)}
            value={gridField.name}
            onChange={setFieldName}
          />
        )}
        {gridField && (
          <Slider label="Size" width={96} min={0} max={ZOOM_LEVELS} value={Math.round(zoom)} onChange={setZoom} />
        )}
        {visual.length > 0 && (
          <Segmented label="Layout" options={['Grid', 'Table']} value={layout} onChange={setLayout} />
        )}
      </div>
    </>
  )
}
