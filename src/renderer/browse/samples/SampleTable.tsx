import { ArrowDown, ArrowUp } from 'lucide-react'
import { useCallback, useMemo, useState, type CSSProperties, type ReactNode } from 'react'
import { formatCount } from '../../../../engine/errors/wording.js'
import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import type { Sort } from '../../../../engine/inspect/query/query-types.js'
import { useSource } from '../../store/index.js'
import { isRowKey, type BrowseField } from '../fields.js'
import { useSamplePreview } from '../preview/index.js'
import { nextSort, sortsOf } from '../query/sorts.js'
import { RowWindow } from './RowWindow.js'
import { blocksInSight, layOutTable, withRow, type Column, type TextLengths } from './table-columns.js'
import { TableRow } from './TableRow.js'
import { useCursor, type SamplesProps } from './use-cursor.js'
import { useClientSize, useVirtualRows } from './use-virtual-rows.js'
import './samples.css'

interface SampleTableProps extends SamplesProps {
  fields: BrowseField[]
  sort?: Sort
  onSort: (sort?: Sort) => void
}

const HEADER_HEIGHT = 44
const KEY_WIDTH = 220

function ColumnHeader({
  column,
  number,
  sort,
  onSort,
}: Pick<SampleTableProps, 'sort' | 'onSort'> & { column: Column; number: number }): ReactNode {
  const { field, left, width } = column
  const own = sort?.field === field.name ? sort : undefined
  const Arrow = own?.descending ? ArrowDown : ArrowUp
  const type = field.kind === 'number' ? field.dtype : (field.spells ?? field.kind)
  return (
    <div
      role="columnheader"
      aria-colindex={number}
      aria-sort={own && (own.descending ? 'descending' : 'ascending')}
      className="table-cell"
      data-kind={field.kind}
      style={{ left, width }}
    >
      {/* Out of the tab order, which a wide table would flood. The Sort menu does the same by keyboard. */}
      <button
        className="table-sort"
        tabIndex={-1}
        onMouseDown={(event) => event.preventDefault()}
        title={field.name}
        disabled={sortsOf(field).length === 0}
        onClick={() => onSort(nextSort(field, own))}
      >
        <span className="table-name">
          <bdi className="truncate">{field.name}</bdi>
          {own && <Arrow aria-hidden />}
        </span>
        {type !== field.name && <span className="table-type">{type}</span>}
      </button>
    </div>
  )
}

export function SampleTable({ fields, sort, onSort, ...props }: SampleTableProps): ReactNode {
  const { selection, count, cursor, excluded, scroller, onOpen } = props
  const { split, length } = useSource()
  const view = useClientSize(scroller)
  const [scrollLeft, setScrollLeft] = useState(0)
  const [lengths, setLengths] = useState<TextLengths>(new Map())
  const onLoad = useCallback(
    (values: ReadonlyMap<string, Preview>) => setLengths((known) => withRow(known, values)),
    [],
  )
  const first = useSamplePreview({ split, position: 0, fields: [], side: 1 })
  const showsKey = first?.identity !== undefined && !isRowKey(first.identity.key)
  const indexWidth = 8 * Math.max(3, formatCount(length).length)
  const headWidth = indexWidth + 44 + (showsKey ? KEY_WIDTH : 0)
  const layout = useMemo(
    () => layOutTable(fields, lengths, headWidth, view.width),
    [fields, lengths, headWidth, view.width],
  )
  const [firstColumn, endColumn] = blocksInSight(layout.columns, scrollLeft, view.width)
  const columns = useMemo(() => layout.columns.slice(firstColumn, endColumn), [layout, firstColumn, endColumn])
  const { rowHeight, width } = layout
  const virtual = useVirtualRows(scroller, {
    order: `${selection}:${split}`,
    count,
    columns: 1,
    rowHeight,
    viewHeight: view.height - HEADER_HEIGHT,
  })
  const { cursorId, scrollerProps } = useCursor(props, virtual, 1)
  const shared = {
    split,
    selection,
    excluded,
    onOpen,
    onLoad,
    columns,
    firstColumn,
    headWidth,
    showsKey,
    height: rowHeight,
  }

  return (
    <div
      {...scrollerProps}
      className="samples sample-table"
      style={{ '--index-width': `${indexWidth}px`, '--lines': rowHeight > 60 ? 3 : 1 } as CSSProperties}
      aria-rowcount={count + 1}
      aria-colcount={fields.length + 1}
      onScroll={({ currentTarget }) => setScrollLeft(currentTarget.scrollLeft)}
    >
      <div role="row" aria-rowindex={1} className="table-row table-header" style={{ width, height: HEADER_HEIGHT }}>
        <div role="columnheader" aria-colindex={1} className="table-cell table-head" style={{ width: headWidth }}>
          <span className="table-index">#</span>
          {showsKey && 'key'}
        </div>
        {columns.map((column, at) => (
          <ColumnHeader
            key={column.field.name}
            column={column}
            number={firstColumn + at + 2}
            sort={sort}
            onSort={onSort}
          />
        ))}
      </div>
      <RowWindow virtual={virtual} width={width}>
        {(position) => (
          <TableRow
            key={position}
            {...shared}
            position={position}
            id={position === cursor?.position ? cursorId : undefined}
          />
        )}
      </RowWindow>
    </div>
  )
}
