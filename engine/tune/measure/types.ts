import type { AdapterSummary } from '../../collate/device.js'
import type { CollateConfig } from '../../collate/options.js'
import type { RunningSettings } from '../../loader/types.js'
import type { Stage } from '../../errors/errors.js'

export type Bottleneck = Stage | 'network' | 'consumer'

/** A collate device's times for one batch. */
export interface DeviceTimes {
  adapter: AdapterSummary
  uploadMs: number
  computeMs: number
  readbackMs: number
}

/** The requests to a bucket or server over one stretch. */
export interface NetworkRates {
  /** The share of the time that all workers stood idle for want of data. */
  idleShare: number
  bytesPerSecond: number
  requestsPerSecond: number
  /** The mean time to an answer's first byte, and the mean count of requests under way. */
  latencyMs: number
  inFlight: number
  retries: number
  throttled: number
}

/** What was measured over one stretch of a run. */
export interface Summary {
  seconds: number
  samples: number
  batches: number
  samplesPerSecond: number
  /** The share of the time, from 0 to 1, that the consumer waited for a batch. */
  waitShare: number
  waitMedianMs: number
  waitP95Ms: number
  /** The mean count of finished batches at the moments that the consumer asked for one. */
  queueDepth: number
  /** The whole process's CPU time over the wall time. */
  cpuCores: number
  /** How many more cores its threads were waiting for. Only Linux tells. */
  starvedCores: number
  memoryBytes: number
  /** Wall time for one sample, summed over threads. */
  stageMs: Record<Stage, number>
  /** The share of samples that came from the loader's cache. */
  cacheHitShare: number
  bytesPerSample: number
  /** The share of the bytes read from files that came from the operating system's cache. Null where unknown. */
  osCacheShare: number | null
  device?: DeviceTimes
  network?: NetworkRates
}

export interface Verdict {
  bottleneck: Bottleneck
  /** Whether the loader holds training back. */
  headline: string
  evidence: string
  nextStep: string
  /** What limits how far the figures can be trusted. */
  notes: string[]
}

/** A run's phases. `firstEpoch` leaves out the warm-up, and `steady` covers every later epoch. */
export interface Phases {
  /** Until the first batch arrived. */
  warmUpSeconds: number | null
  firstEpoch: Summary | null
  steady: Summary | null
}

/** A verdict, the phase that it is about, and the settings that were in force. */
export interface Assessment {
  phases: Phases
  summary: Summary
  verdict: Verdict
  stepMs: number
  settings: Pick<RunningSettings, 'batchSize' | 'workers' | 'prefetch' | 'cache'> & { device: CollateConfig['device'] }
}
