import { useState, type ReactNode } from 'react'
import { ListBox, ListBoxItem } from 'react-aria-components'
import type { Field } from '../../../engine/dataset/sample.js'
import { formatCount } from '../../../engine/errors/wording.js'
import {
  COLUMNS_PER_PAGE,
  SAMPLES_PER_PAGE,
  type BatchSample,
  type Position,
  type ShownBatch,
} from '../../../engine/service/calls/batches.js'
import { LayersButton } from '../objects/LayersButton.js'
import { isSound, SoundCell } from '../sound/BatchSound.js'
import { editConfig, useLoadedFields, useSource } from '../store/index.js'
import { Button, Section, Switch } from '../ui/index.js'
import { Caption } from './Caption.js'
import { Pager } from './Pager.js'
import { CellValue, Original, Transformed } from './pictures.js'

/** Objects need room to be made out. */
export function tilePixels(fields: Field[]): number {
  return fields.some(({ objects }) => objects) ? 164 : 110
}

interface ListProps {
  samples: BatchSample[]
  onOpen: (row: number) => void
}

function Tiles({ samples, originals, onOpen }: ListProps & { originals: boolean }): ReactNode {
  const { fields } = useSource()
  const size = tilePixels(fields)
  const stored = (name: string): boolean => originals && fields.some((field) => field.name === name)
  const pictures = samples[0].cells.filter(({ preview }) => preview.kind === 'image')
  const across = Math.min(4, pictures.length + pictures.filter(({ name }) => stored(name)).length)
  return (
    <ListBox
      className="batches-tiles"
      style={{ gridTemplateColumns: `repeat(auto-fill, ${across * (size + 2) + 6}px)` }}
      aria-label="Samples of the batch"
      layout="grid"
      onAction={(row) => onOpen(Number(row))}
    >
      {samples.map((sample) => {
        const { row, index, key, cells } = sample
        return (
          <ListBoxItem key={row} id={String(row)} className="batches-tile" textValue={key} data-index={index}>
            <span className="batches-tile-pictures" title={key}>
              {cells
                .filter(({ preview }) => preview.kind === 'image')
                .flatMap((cell) => [
                  stored(cell.name) && (
                    <Original
                      key={`stored ${cell.name}`}
                      index={index}
                      field={cell.name}
                      crop={cell.crop}
                      size={size}
                    />
                  ),
                  <Transformed key={cell.name} cell={cell} size={size} />,
                ])}
            </span>
            <Caption sample={sample} size={size} />
          </ListBoxItem>
        )
      })}
    </ListBox>
  )
}

function Rows({ samples, position, onOpen }: ListProps & { position: Position }): ReactNode {
  return (
    <div className="batches-table batches-rows">
      <table>
        <thead>
          <tr>
            <th>Index</th>
            {samples[0].cells.map(({ name }) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {samples.map(({ row, index, key, cells }) => (
            <tr key={row} data-index={index}>
              <th scope="row" title={key}>
                <Button variant="quiet" size="small" onPress={() => onOpen(row)}>
                  #{index}
                </Button>
              </th>
              {cells.map((cell) => (
                <td key={cell.name}>
                  {isSound(cell) ? (
                    <SoundCell key={`${position.epoch} ${index}`} position={position} row={row} cell={cell} />
                  ) : (
                    <CellValue cell={cell} />
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

interface SamplesProps extends Pick<ListProps, 'onOpen'> {
  batch: ShownBatch
  position: Position
  busy: boolean
  onPage: (first: number) => void
  onColumns: (first: number) => void
}

/** A page of the batch: pictures where it has images, and otherwise a table. */
export function Samples({
  batch: { samples, size, columns },
  position,
  busy,
  onPage,
  onColumns,
  onOpen,
}: SamplesProps): ReactNode {
  // Python code's samples are already transformed.
  const hasOriginals = !useSource().code
  const [originals, setOriginals] = useState(hasOriginals)
  const [{ row: first, cells }] = samples
  const hasImages = cells.some(({ preview }) => preview.kind === 'image')
  const paged = size > samples.length
  const loaded = useLoadedFields()
  const load = (field: Field): void => {
    const fields = [...loaded, field].map(({ name }) => name)
    editConfig((config) => ({ ...config, dataset: { ...config.dataset, fields } }))
  }
  const actions = (
    <>
      <Pager noun="samples" first={first} total={size} perPage={SAMPLES_PER_PAGE} onPage={onPage} />
      {columns.total > cells.length && (
        <span className="muted">
          Columns {formatCount(columns.first + 1)} to {formatCount(columns.first + cells.length)} of{' '}
          {formatCount(columns.total)}
        </span>
      )}
      <Pager noun="columns" {...columns} perPage={COLUMNS_PER_PAGE} onPage={onColumns} />
      {hasImages && <LayersButton loading={{ isLoaded: (field) => loaded.includes(field), load }} />}
      {hasImages && hasOriginals && <Switch label="Originals" value={originals} onChange={setOriginals} />}
    </>
  )
  const range = paged ? `${formatCount(first + 1)} to ${formatCount(first + samples.length)} of ` : ''
  return (
    <Section
      title="Samples"
      detail={`${range}${formatCount(size)}${hasImages || cells.some(isSound) ? ', drawn from the batch tensor' : ''}`}
      actions={actions}
    >
      <div className="batches-samples" aria-busy={busy}>
        {hasImages ? (
          <Tiles samples={samples} originals={originals} onOpen={onOpen} />
        ) : (
          <Rows samples={samples} position={position} onOpen={onOpen} />
        )}
      </div>
    </Section>
  )
}
