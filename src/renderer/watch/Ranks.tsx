import type { ReactNode } from 'react'
import { figure, formatBytes, formatCount, formatMs, percent } from '../../../engine/errors/wording.js'
import type { WatchedRank } from '../../../engine/watch/report.js'
import { Badge, Button, Section } from '../ui/index.js'

const COLUMNS: Record<string, (rank: WatchedRank) => string> = {
  Batches: ({ batches }) => formatCount(batches),
  'Samples/s': ({ samplesPerSecond }) => figure(samplesPerSecond),
  Step: ({ stepMs }) => formatMs(stepMs),
  Wait: ({ waitMs, waitShare }) => `${formatMs(waitMs)} (${percent(waitShare)})`,
  Queue: ({ queueDepth }) => queueDepth.toFixed(1),
  'Epoch start': ({ epochStallMs }) => formatMs(epochStallMs),
  Cores: ({ cpuCores }) => cpuCores.toFixed(1),
  Memory: ({ memoryBytes }) => formatBytes(memoryBytes),
}

interface Props {
  ranks: WatchedRank[]
  /** The one whose workers the timeline shows. */
  shown?: WatchedRank
  onShow: (rank: number) => void
}

export function Ranks({ ranks, shown, onShow }: Props): ReactNode {
  const many = ranks.length > 1
  return (
    <Section title="Ranks" detail={many && 'Choose one to see its workers'} card>
      <table className="tune-table watch-ranks">
        <thead>
          <tr>
            {['Rank', ...Object.keys(COLUMNS)].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {ranks.map((rank) => (
            <tr key={rank.rank} aria-current={many && rank === shown}>
              <td>
                {many ? (
                  <Button size="small" variant="quiet" onPress={() => onShow(rank.rank)}>
                    Rank {rank.rank}
                  </Button>
                ) : (
                  rank.rank
                )}{' '}
                {rank.straggler && <Badge tone="warning">Straggler</Badge>}
              </td>
              {Object.entries(COLUMNS).map(([name, show]) => (
                <td key={name}>{show(rank)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  )
}
