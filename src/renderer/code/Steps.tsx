import { Fragment, type ReactNode } from 'react'
import { formatShape } from '../../../engine/errors/wording.js'
import type { ShownStep } from '../../../engine/service/calls/code.js'
import { CellValue, Transformed } from '../batches/pictures.js'
import { sideFor } from '../browse/preview/index.js'
import { call } from '../ipc.js'
import { Callout, Section, Spinner, useQuery } from '../ui/index.js'
import './code.css'

const PIXELS = 108

function Step({ step: { name, cells } }: { step: ShownStep }): ReactNode {
  const cell = cells.find(({ preview }) => preview.kind === 'image') ?? cells.at(0)
  const title = name ?? 'As read'
  return (
    <li>
      {cell?.preview.kind === 'image' ? <Transformed cell={cell} size={PIXELS} /> : cell && <CellValue cell={cell} />}
      <span className="code-step-name">
        {title.split(/(?<=[a-z])(?=[A-Z])/).map((word, at) => (
          <Fragment key={at}>
            {word}
            <wbr />
          </Fragment>
        ))}
      </span>
      {cell && 'shape' in cell.preview && (
        <span className="muted">
          {cell.preview.dtype} {formatShape(cell.preview.shape)}
        </span>
      )}
    </li>
  )
}

/** One sample after each of the user's transforms in turn. */
export function Steps({ index, epoch }: { index: number; epoch: number }): ReactNode {
  const { data, error, loading } = useQuery([index, epoch], (options) =>
    call('batches.steps', { index, epoch, side: sideFor(PIXELS) }, options),
  )
  return (
    <Section title="After each transform" actions={loading && <Spinner />}>
      {error && <Callout tone="danger">{error.message}</Callout>}
      {data?.length === 0 && (
        <p className="muted">No transform was seen. Those in a Compose, or in the dataset’s transform, show here.</p>
      )}
      <ol className="code-steps" aria-label="Transforms">
        {data?.map((step, at) => (
          <Step key={at} step={step} />
        ))}
      </ol>
    </Section>
  )
}
