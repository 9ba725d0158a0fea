import type { ReactNode } from 'react'
import { figure } from '../../../../engine/errors/wording.js'
import type { Trial } from '../../../../engine/tune/search/types.js'
import { Badge, Section, Stat } from '../../ui/index.js'
import { StageBar } from '../StageBar.js'

/** The two collate devices on the same settings. */
export function DeviceCards({ trials }: { trials: Trial[] }): ReactNode {
  const onGpu = trials.find((trial) => trial.deviceTimes)
  const onCpu = trials.filter((trial) => trial.device === 'cpu')
  const twin = onCpu.find(
    ({ workers, prefetch, cache }) =>
      workers === onGpu?.workers && prefetch === onGpu.prefetch && cache === onGpu.cache,
  )
  const cpu = twin ?? onCpu[0]
  const times = onGpu?.deviceTimes
  const kind =
    times && (times.adapter.software ? <Badge tone="warning">Software, not a GPU</Badge> : <Badge>Hardware</Badge>)
  return (
    <div className="tune-pair">
      <Section title="CPU" card>
        <Stat label="Throughput" value={figure(cpu.samplesPerSecond)} unit="samples/s" />
        {cpu.stageMs && <StageBar stageMs={cpu.stageMs} />}
      </Section>
      <Section title="WebGPU" actions={kind} card>
        {onGpu && times ? (
          <>
            <Stat
              label="Throughput"
              value={figure(onGpu.samplesPerSecond)}
              unit="samples/s"
              detail={times.adapter.name}
            />
            <ul className="tune-legend" aria-label="Time per batch">
              <li className="muted">Each batch</li>
              {(['upload', 'compute', 'readback'] as const).map((step) => (
                <li key={step}>
                  {step} <span className="muted">{figure(times[`${step}Ms`])} ms</span>
                </li>
              ))}
            </ul>
          </>
        ) : (
          <p className="muted">Not timed.</p>
        )}
      </Section>
    </div>
  )
}
