import type { ReactNode } from 'react'
import { Button } from 'react-aria-components'
import { figure, plural } from '../../../../engine/errors/wording.js'
import type { Trial } from '../../../../engine/tune/search/types.js'
import { useDataset } from '../../store/index.js'
import { Section } from '../../ui/index.js'
import { compact } from '../figures.js'
import { applyTrial } from '../settings.js'

interface HeatMapProps {
  workers: number[]
  prefetch: number[]
  trials: Trial[]
  choice?: Trial
}

export function HeatMap({ workers, prefetch, trials, choice }: HeatMapProps): ReactNode {
  const { settings } = useDataset()
  // A sweep with a cache or on WebGPU starts with one plain trial, which is no part of the grid.
  const { cache, device } = trials[trials.length - 1]
  const grid = trials.filter((trial) => trial.cache === cache && trial.device === device)
  const rates = grid.map((trial) => trial.samplesPerSecond)
  const cell = (count: number, depth: number): ReactNode => {
    const trial = grid.find((each) => each.workers === count && each.prefetch === depth)
    if (!trial) return <span className="tune-heat-cell muted">–</span>
    const heat = Math.round(55 * (trial.samplesPerSecond / Math.max(...rates)) ** 2)
    const chosen = choice?.workers === count && choice.prefetch === depth
    return (
      <Button
        className={`tune-heat-cell ${chosen ? 'tune-heat-chosen' : ''}`}
        style={{ background: `color-mix(in oklab, var(--accent) ${heat}%, var(--surface-panel))` }}
        aria-label={`Apply ${plural(count, 'worker')} and prefetch ${depth}: ${figure(trial.samplesPerSecond)} samples a second`}
        onPress={() => applyTrial('sweep', trial, settings)}
      >
        {compact(trial.samplesPerSecond)}
      </Button>
    )
  }
  return (
    <Section title="Workers by prefetch" detail="samples/s; click to apply" card>
      <table className="tune-heat">
        <thead>
          <tr>
            <th scope="col">Prefetch</th>
            {prefetch.map((depth) => (
              <th key={depth} scope="col">
                {depth}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {workers.map((count) => (
            <tr key={count}>
              <th scope="row">{plural(count, 'worker')}</th>
              {prefetch.map((depth) => (
                <td key={depth}>{cell(count, depth)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  )
}
