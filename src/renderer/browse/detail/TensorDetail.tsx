import { useState, type ReactNode } from 'react'
import { formatCount } from '../../../../engine/errors/wording.js'
import type { TensorPreview } from '../../../../engine/inspect/preview/preview-types.js'
import { Segmented } from '../../ui/index.js'
import { formatNumber } from '../format-number.js'
import { HEAT_GRADIENT, HeatMap } from '../preview/HeatMap.js'
import { ZoomPane } from './ZoomPane.js'

/** A vector is wrapped into rows of this many. */
const VECTOR_ROW = 4
/** A vector this short says more as numbers. */
const SHORT_VECTOR = 16

function Numbers({ name, tensor: { corner, shape } }: { name: string; tensor: TensorPreview }): ReactNode {
  const [vector = []] = corner
  const isVector = corner.length === 1
  const rows = isVector
    ? Array.from({ length: Math.ceil(vector.length / VECTOR_ROW) }, (_, row) =>
        vector.slice(row * VECTOR_ROW, (row + 1) * VECTOR_ROW),
      )
    : corner
  const size = shape.reduce((product, length) => product * length, 1)
  const shown = corner.length * vector.length
  return (
    <>
      <div className="detail-box tensor-numbers" role="group" aria-label={`Values of ${name}`} tabIndex={0}>
        <table>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                <th scope="row">{isVector ? row * VECTOR_ROW : row}</th>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {shown < size && (
        <p className="muted">
          {isVector ? `The first ${formatCount(shown)}` : `The top left ${corner.length}×${vector.length}`} of{' '}
          {formatCount(size)} values.
        </p>
      )}
    </>
  )
}

export function TensorDetail({ name, tensor }: { name: string; tensor: TensorPreview }): ReactNode {
  const { heat, range } = tensor
  const [mode, setMode] = useState(heat.height <= 1 && heat.width <= SHORT_VECTOR ? 'Numbers' : 'Heat map')
  if (heat.values.length === 0) return <p className="muted">This tensor has no elements.</p>
  return (
    <>
      {mode === 'Numbers' ? (
        <Numbers name={name} tensor={tensor} />
      ) : (
        <ZoomPane
          label={`${name}, zoomable`}
          width={Math.max(heat.width, heat.height / 4)}
          height={Math.max(heat.height, heat.width / 4)}
        >
          {() => <HeatMap tensor={tensor} label={`Heat map of ${name}`} />}
        </ZoomPane>
      )}
      <div className="detail-row">
        <Segmented label={`Show ${name} as`} options={['Heat map', 'Numbers']} value={mode} onChange={setMode} />
        {range && mode !== 'Numbers' && (
          <span className="heat-legend muted">
            {formatNumber(range[0], 3)}
            <span style={{ background: HEAT_GRADIENT }} />
            {formatNumber(range[1], 3)}
          </span>
        )}
      </div>
    </>
  )
}
