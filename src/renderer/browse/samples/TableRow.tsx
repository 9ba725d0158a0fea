import { EyeOff } from 'lucide-react'
import { memo, useEffect, type ReactNode } from 'react'
import { formatCount } from '../../../../engine/errors/wording.js'
import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import { Picture, sideFor, useSamplePreview } from '../preview/index.js'
import type { Column } from './table-columns.js'
import type { SamplesProps } from './use-cursor.js'
import { ValueText } from './ValueText.js'

interface TableRowProps extends Pick<SamplesProps, 'selection' | 'excluded' | 'onOpen'> {
  split: string
  position: number
  columns: Column[]
  /** The number, from 0, of the first of `columns` among all of them. */
  firstColumn: number
  height: number
  headWidth: number
  showsKey: boolean
  onLoad: (values: ReadonlyMap<string, Preview>) => void
  /** Given to the row under the cursor, and to no other. */
  id?: string
}

const PREVIEW_WIDTH = 128

function Cell({ preview, width, height }: { preview: Preview; width: number; height: number }): ReactNode {
  if (preview.kind === 'image')
    return <Picture snug preview={preview} width={Math.round((height * 4) / 3)} height={height} />
  if (preview.kind === 'audio') return <Picture preview={preview} width={width} height={height} />
  return (
    <>
      {preview.kind === 'tensor' && (
        <Picture preview={preview} width={preview.heat.height > 1 ? height : 72} height={height} />
      )}
      <ValueText preview={preview} />
    </>
  )
}

export const TableRow = memo(function TableRow(props: TableRowProps): ReactNode {
  const {
    split,
    selection,
    position,
    columns,
    firstColumn,
    height,
    headWidth,
    showsKey,
    id,
    excluded,
    onOpen,
    onLoad,
  } = props
  const fields = columns.map(({ field }) => field.name)
  const sample = useSamplePreview({ split, selection, position, fields, side: sideFor(PREVIEW_WIDTH) })
  const { index, key = '' } = sample?.identity ?? {}
  useEffect(() => sample && onLoad(sample.values), [sample, onLoad])
  return (
    <div
      id={id}
      role="row"
      className="table-row"
      style={{ height }}
      aria-rowindex={position + 2}
      aria-selected={id !== undefined}
      aria-busy={!sample}
      data-index={index}
      data-excluded={excluded.has(key) || undefined}
      onClick={() => onOpen(position)}
      onDoubleClick={() => onOpen(position, true)}
    >
      <div
        role="rowheader"
        aria-colindex={1}
        className="table-cell table-head"
        style={{ width: headWidth }}
        title={key}
      >
        <span className="table-index">{index === undefined ? '…' : formatCount(index)}</span>
        {showsKey && <bdi className="truncate">{key}</bdi>}
        {excluded.has(key) && <EyeOff role="img" aria-label="Excluded" aria-hidden={false} />}
      </div>
      {columns.map(({ field, left, width }, at) => {
        const preview = sample?.values.get(field.name)
        return (
          <div
            key={field.name}
            role="gridcell"
            aria-colindex={firstColumn + at + 2}
            className="table-cell"
            data-kind={field.kind}
            style={{ left, width }}
          >
            {preview && <Cell preview={preview} width={width - 24} height={height - 10} />}
          </div>
        )
      })}
    </div>
  )
})
