import type { ReactNode } from 'react'
import { formatCount, formatShape } from '../../../engine/errors/wording.js'
import type { ShownBatch } from '../../../engine/service/calls/batches.js'
import { Badge, Section } from '../ui/index.js'

export function formatShare(share: number): string {
  return share > 0 && share < 0.001 ? '<0.1%' : `${Number((100 * share).toFixed(1))}%`
}

export function TensorsCard({ batch: { entries, checksum }, busy }: { batch: ShownBatch; busy: boolean }): ReactNode {
  const fingerprint = (
    <span className="batches-checksum muted" title="The start of the SHA-256 of the tensors’ bytes, in order of name">
      Checksum{' '}
      <output className="mono" aria-label="Checksum" aria-live="off">
        {busy ? '…' : checksum}
      </output>
    </span>
  )
  return (
    <Section card title="Tensors" actions={fingerprint}>
      <div className="batches-table" role="group" aria-label="Entries of the batch" tabIndex={0} aria-busy={busy}>
        <table>
          <thead>
            <tr>
              <th>Field</th>
              <th>Dtype</th>
              <th>Shape</th>
              <th className="numeric">Range</th>
            </tr>
          </thead>
          <tbody>
            {entries.map(({ name, dtype, shape, range, notFinite, paddingShare }) => (
              <tr key={name}>
                <th scope="row">
                  {name}{' '}
                  {paddingShare !== undefined && <Badge tone="accent">{formatShare(paddingShare)} padding</Badge>}{' '}
                  {notFinite > 0 && <Badge tone="warning">{formatCount(notFinite)} not finite</Badge>}
                </th>
                <td>{dtype}</td>
                <td>{formatShape(shape)}</td>
                <td className="numeric">{range?.join(' to ')}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  )
}
