import type { ReactNode } from 'react'
import { Button } from 'react-aria-components'
import { figure, plural } from '../../../../engine/errors/wording.js'
import type { Trial } from '../../../../engine/tune/search/types.js'
import { editSettings, useSource } from '../../store/index.js'
import { Section } from '../../ui/index.js'
import { compact } from '../figures.js'

interface HeatMapProps {
  workers: number[]
  prefetch: number[]
  /** The split that was measured, and the only one that a cell may be applied to. */
  split: string
  trials: Trial[]
  choice?: Trial
}

export function HeatMap({ workers, prefetch, split, trials, choice }: HeatMapProps): ReactNode {
  const viewed = useSource().split
  const rates = trials.map((trial) => trial.samplesPerSecond)
  const cell = (count: number, depth: number): ReactNode => {
    const trial = trials.find((each) => each.workers === count && each.prefetch === depth)
    if (!trial) return <span className="tune-heat-cell muted">–</span>
    const heat = Math.round(55 * (trial.samplesPerSecond / Math.max(...rates)) ** 2)
    const chosen = choice?.workers === count && choice.prefetch === depth
    return (
      <Button
        className={`tune-heat-cell ${chosen ? 'tune-heat-chosen' : ''}`}
        style={{ background: `color-mix(in oklab, var(--accent) ${heat}%, var(--surface-panel))` }}
        aria-label={`Apply ${plural(count, 'worker')} and prefetch ${depth}: ${figure(trial.samplesPerSecond)} samples a second`}
        isDisabled={viewed !== split}
        onPress={() => editSettings({ workers: count, prefetch: depth })}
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
