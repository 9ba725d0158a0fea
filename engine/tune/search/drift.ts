import { median } from '../measure/median.js'
import { totalMs } from '../measure/stretch.js'
import type { Candidate, Measurement } from './types.js'

export interface Measured {
  candidate: Candidate
  measurements: Measurement[]
}

function computes({ stageMs, demandMs, device }: Measurement): boolean {
  return stageMs !== null && !device && demandMs >= 0.8 * totalMs(stageMs)
}

function cpuMsOf(trials: readonly Measured[]): number {
  return median(trials.flatMap(({ measurements }) => measurements.map(({ cpuMs }) => cpuMs)))
}

function spedUp(measurement: Measurement, factor: number): Measurement {
  const { read, decode, transform, collate } = measurement.stageMs!
  return {
    ...measurement,
    samplesPerSecond: measurement.samplesPerSecond * factor,
    cpuMs: measurement.cpuMs / factor,
    demandMs: measurement.demandMs / factor,
    stageMs: { read: read / factor, decode: decode / factor, transform: transform / factor, collate: collate / factor },
  }
}

/**
 * A trial's measurements at the speed that the cores had over all trials of the same work, which are `alike`.
 * That speed can change by a third within seconds, and shows as the CPU time of a sample. A queue's depth hardly changes
 * this time, and workers beyond the cores never shorten it. What such settings do change is how busy the cores are.
 */
export function withoutDrift(own: Measured, alike: readonly Measured[], cores: number): Measurement[] {
  if (!own.measurements.every(computes)) return own.measurements
  const { workers } = own.candidate
  const same = alike.filter(({ candidate }) => candidate.workers === workers)
  const fewer = alike.filter(({ candidate }) => candidate.workers >= cores && candidate.workers < workers)
  const factor = cpuMsOf([own]) / Math.max(cpuMsOf(same), fewer.length > 0 ? cpuMsOf(fewer) : 0)
  return factor > 0 ? own.measurements.map((measurement) => spedUp(measurement, factor)) : own.measurements
}
