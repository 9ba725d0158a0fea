import type { ReactNode } from 'react'
import { formatCount } from '../../../engine/errors/wording.js'
import type { Position } from '../../../engine/service/calls/batches.js'
import { call } from '../ipc.js'
import { useDataset } from '../store/index.js'
import { Button, Callout, Section, Spinner, useQuery } from '../ui/index.js'

export interface CardProps {
  /** Everything in the config that decides the batches. */
  recipe: string
  position: Position
  active: boolean
  onPick: (choice: number) => void
}

const SHARDING = {
  pad: 'Samples are repeated until all ranks match',
  drop: 'Samples are dropped until all ranks match',
  exact: 'Every sample once, over all ranks',
}

/** Appears when there is something to tell: several ranks, or samples that the one rank drops. */
export function RanksCard({ recipe, position, active, onPick }: CardProps): ReactNode {
  const { sampler, dropLast, collate } = useDataset().settings
  const { epoch, rank: own, worldSize } = position
  const needed = worldSize > 1 || dropLast
  const { data, error } = useQuery(active && needed ? [recipe, epoch, own, worldSize] : null, (options) =>
    call('batches.ranks', position, options),
  )
  if (!needed) return null
  const dealt = collate.kind === 'pack' ? 'Rows' : 'Samples'
  return (
    <Section
      card
      title="Ranks"
      detail={worldSize > 1 && SHARDING[sampler.shard].replace('Samples', dealt)}
      className="batches-ranks"
      actions={!data && !error && <Spinner />}
    >
      {error && <Callout tone="danger">{error.message}</Callout>}
      <div className="batches-table">
        <table>
          <thead>
            <tr>
              <th>Rank</th>
              {['Batches', dealt, 'Padded', 'Dropped'].map((title) => (
                <th key={title} className="numeric">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {data?.map(({ rank, batches, samples, padded, dropped }) => (
              <tr key={rank} aria-current={rank === own}>
                <th scope="row">
                  <Button variant="quiet" size="small" onPress={() => onPick(rank)}>
                    Rank {rank}
                  </Button>
                </th>
                {[batches, samples, padded, dropped].map((count, column) => (
                  <td key={column} className="numeric">
                    {formatCount(count)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  )
}
