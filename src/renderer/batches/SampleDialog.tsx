import { Fragment, type ReactNode } from 'react'
import type { BatchSample, Position, SampleCell } from '../../../engine/service/calls/batches.js'
import { sideFor } from '../browse/preview/index.js'
import { Steps } from '../code/Steps.js'
import { call } from '../ipc.js'
import { WithObjectList } from '../objects/ObjectList.js'
import { isSound, SoundComparison } from '../sound/BatchSound.js'
import { useDataset } from '../store/index.js'
import { Callout, Dialog, ScrollArea, Section, Spinner, useQuery } from '../ui/index.js'
import { CellValue, describeCrop, Original, Transformed } from './pictures.js'

const EPOCHS = 6
const LARGE_PIXELS = 280
const LARGE_WITH_OBJECTS = 348
const SMALL_PIXELS = 112

interface SampleDialogProps {
  recipe: string
  position: Position
  sample: BatchSample
  onClose: () => void
}

/** A tuple's fields have only numbers for names. */
const titleOf = ({ name }: SampleCell): string => (/^\d+$/.test(name) ? `Field ${name}` : name)

function Comparison({ index, cell, size }: { index: number; cell: SampleCell; size: number }): ReactNode {
  const { fields, code } = useDataset()
  const isStored = !code && fields.some(({ name }) => name === cell.name)
  return (
    <div className="batches-figures batches-comparison">
      {isStored && (
        <figure style={{ width: size }}>
          <Original index={index} field={cell.name} crop={cell.crop} size={size} />
          <figcaption>{cell.crop ? describeCrop(cell.crop) : 'As stored'}</figcaption>
        </figure>
      )}
      <figure style={{ width: size }}>
        <WithObjectList overlay={cell.preview.kind === 'image' ? cell.preview.overlay : undefined}>
          <Transformed cell={cell} size={size} />
          <figcaption>{titleOf(cell)} in this batch</figcaption>
        </WithObjectList>
      </figure>
    </div>
  )
}

/** One sample of the batch, larger, and as the next epochs will transform it. */
export function SampleDialog({ recipe, position, sample, onClose }: SampleDialogProps): ReactNode {
  const { row, index, key } = sample
  const { settings, fields, code } = useDataset()
  const size = fields.some(({ objects }) => objects) ? LARGE_WITH_OBJECTS : LARGE_PIXELS
  // A stream has no way to one sample in another epoch.
  const hasEpochs = !code?.iterable && index >= 0
  const larger = useQuery([recipe, position, row], (options) =>
    call('batches.show', { position, first: row, count: 1, side: sideFor(size) }, options),
  )
  const epochs = useQuery(hasEpochs ? [recipe, position.epoch, index] : null, (options) =>
    call('batches.epochs', { position, index, epochs: EPOCHS, side: sideFor(SMALL_PIXELS) }, options),
  )
  const { transforms } = settings
  const { cells: all } = larger.data?.samples[0] ?? sample
  // Objects are listed under their image.
  const drawn = fields.filter(({ objects }) => all.some(({ name }) => name === objects?.of))
  const cells = all.filter((cell) => !drawn.some(({ name }) => name === cell.name))
  const isImage = ({ preview }: SampleCell): boolean => preview.kind === 'image'
  const changing = cells.filter((cell) => isImage(cell) || Object.hasOwn(transforms, cell.name))
  const error = larger.error ?? epochs.error

  return (
    <Dialog title={key === `#${index}` ? key : `#${index} ${key}`} width={760} onClose={onClose}>
      <ScrollArea label="The sample" className="batches-detail">
        {error && <Callout tone="danger">{error.message}</Callout>}
        {cells.filter(isImage).map((cell) => (
          <Comparison key={cell.name} index={index} cell={cell} size={size} />
        ))}
        {cells.filter(isSound).map((cell) => (
          <SoundComparison key={cell.name} position={position} sample={sample} cell={cell} />
        ))}
        {code && index >= 0 && <Steps index={index} epoch={position.epoch} />}
        {hasEpochs &&
          changing.map((cell) => (
            <Section key={cell.name} title={`${titleOf(cell)} across epochs`} actions={epochs.loading && <Spinner />}>
              <div className="batches-figures" style={{ minHeight: isImage(cell) ? SMALL_PIXELS + 22 : undefined }}>
                {epochs.data?.map((again, offset) => {
                  const own = again.cells.find(({ name }) => name === cell.name)
                  return (
                    <figure key={offset}>
                      {own &&
                        (isImage(own) ? <Transformed cell={own} size={SMALL_PIXELS} /> : <CellValue cell={own} />)}
                      <figcaption>Epoch {position.epoch + offset}</figcaption>
                    </figure>
                  )
                })}
              </div>
            </Section>
          ))}
        <dl className="batches-values">
          {cells
            .filter((cell) => !isImage(cell) && !isSound(cell))
            .map((cell) => (
              <Fragment key={cell.name}>
                <dt className="muted truncate">{cell.name}</dt>
                <dd>
                  <CellValue cell={cell} />
                </dd>
              </Fragment>
            ))}
        </dl>
      </ScrollArea>
    </Dialog>
  )
}
