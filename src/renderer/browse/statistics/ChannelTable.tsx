import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Field } from '../../../../engine/dataset/sample.js'
import { formatCount } from '../../../../engine/errors/wording.js'
import type { ChannelStatistics } from '../../../../engine/inspect/statistics/statistics-types.js'
import { editConfig, editWithUndo, useDataset } from '../../store/index.js'
import { Button } from '../../ui/index.js'
import { brief } from '../format-number.js'
import { fingerprint } from '../query/filter-list.js'
import { rescalingOp, withNormalize } from './with-normalize.js'

const MOST_SHOWN = 4

interface ChannelTableProps {
  field: Field
  channels: ChannelStatistics
  /** Whether the figures cover only part of the split so far. */
  partial: boolean
}

export function ChannelTable({ field, channels, partial }: ChannelTableProps): ReactNode {
  const { config, code } = useDataset()
  const count = channels.mean.length
  const isImage = field.kind === 'image'
  const names = count === 1 ? ['all'] : isImage && count === 3 ? ['R', 'G', 'B'] : ['0', '1', '2', '3'].slice(0, count)
  const usable = field.mask !== true && [...channels.mean, ...channels.std].every(Number.isFinite)
  const rescaling = rescalingOp(config, field)
  const { transforms, splits } = withNormalize(config, field, channels)
  const applied = fingerprint([transforms, splits]) === fingerprint([config.transforms, config.splits])

  function apply(): void {
    if (applied) return
    const edit = (): void => editConfig((current) => withNormalize(current, field, channels))
    editWithUndo(`Set normalize for "${field.name}" in every split.`, edit)
  }

  return (
    <div className="channels">
      <table aria-label={`Mean and standard deviation of ${field.name}`}>
        <thead>
          <tr>
            <th scope="col">{count > MOST_SHOWN ? `of ${formatCount(count)}` : 'Channel'}</th>
            {names.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(['mean', 'std'] as const).map((row) => (
            <tr key={row}>
              <th scope="row">{row}</th>
              {channels[row].slice(0, MOST_SHOWN).map((value, channel) => (
                <td key={channel}>{isImage ? value.toFixed(4) : brief(value, 3)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rescaling && <p className="muted">As stored, so not for a normalize after {rescaling}.</p>}
      {!code && !rescaling && (
        <Button size="small" icon={applied ? Check : undefined} isDisabled={!usable} onPress={apply}>
          {applied ? 'In normalize' : partial ? 'Use this estimate in normalize' : 'Use in normalize'}
        </Button>
      )}
    </div>
  )
}
