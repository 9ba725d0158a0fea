import { STAGES, type Stage } from '../../errors/errors.js'
import type { LentBatch, LoaderMetrics } from '../../loader/types.js'
import { Histogram } from './histogram.js'
import { readSystemCounters, type SystemCounters } from './system.js'
import type { DeviceTimes, Summary } from './types.js'
import { networkRates } from './network.js'

/** Every running total at one moment. */
export interface Snapshot extends SystemCounters {
  atMs: number
  loader: LoaderMetrics
}

export function takeSnapshot(loader: { metrics(): LoaderMetrics }): Snapshot {
  return { atMs: performance.now(), loader: loader.metrics(), ...readSystemCounters() }
}

export function totalMs(stageMs: Record<Stage, number>): number {
  return STAGES.reduce((total, stage) => total + stageMs[stage], 0)
}

export function slowestStage(stageMs: Record<Stage, number>): Stage {
  return STAGES.reduce((most, other) => (stageMs[other] > stageMs[most] ? other : most))
}

/** A device's time for one batch. It is 0 where no field reaches the device. */
export function deviceMs({ uploadMs, computeMs, readbackMs }: DeviceTimes): number {
  return uploadMs + computeMs + readbackMs
}

/**
 * The cores that the loader would use if it could have them. Waiting for a core counts only for workers that mostly
 * compute: on a crowded machine, one that sleeps waits for a core at each waking, yet needs almost none.
 */
export function wantedCores({ cpuCores, starvedCores, stageMs, samplesPerSecond }: Summary): number {
  const busyWorkers = (totalMs(stageMs) * samplesPerSecond) / 1000
  return cpuCores + starvedCores >= 0.8 * busyWorkers ? cpuCores + starvedCores : cpuCores
}

const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0)

function osCacheShare(from: Snapshot, to: Snapshot): number | null {
  const bytesRead = to.loader.bytesRead - from.loader.bytesRead
  if (!from.io || !to.io || bytesRead === 0) return null
  // Data that is held in memory or fetched over a network passes through no file.
  if (to.io.returned - from.io.returned < bytesRead / 2) return null
  return Math.max(0, 1 - (to.io.fetched - from.io.fetched) / bytesRead)
}

function deviceTimes(from: LoaderMetrics, to: LoaderMetrics, taken: number): DeviceTimes | undefined {
  const { device } = to
  if (!device) return undefined
  const batches = taken + to.queueDepth - from.queueDepth
  const perBatch = (time: 'uploadMs' | 'computeMs' | 'readbackMs'): number =>
    ratio(device[time] - (from.device?.[time] ?? 0), batches) || ratio(device[time], to.batches + to.queueDepth)
  return {
    adapter: device.adapter,
    uploadMs: perBatch('uploadMs'),
    computeMs: perBatch('computeMs'),
    readbackMs: perBatch('readbackMs'),
  }
}

/** Gathers what the consumer sees from one snapshot on. */
export class Stretch {
  private readonly waits = new Histogram()
  private waitMs = 0
  private depths = 0
  private samples = 0
  batches = 0

  constructor(readonly from: Snapshot) {}

  add({ size, waitMs, queueDepth }: Pick<LentBatch, 'size' | 'waitMs' | 'queueDepth'>): void {
    this.waits.add(waitMs)
    this.waitMs += waitMs
    this.depths += queueDepth
    this.samples += size
    this.batches++
  }

  /** `waitingMs` is how long the consumer has waited so far for a batch that has not come. */
  summarise(to: Snapshot, waitingMs = 0): Summary {
    const { from, samples, batches } = this
    const [before, after] = [from.loader, to.loader]
    const elapsedMs = to.atMs - from.atMs
    const processed = after.processed - before.processed
    // Workers run ahead, so a short stretch may hold none of their work. The totals then stand in.
    const stageMs = (stage: Stage): number =>
      processed > 0
        ? (after.stageMs[stage] - before.stageMs[stage]) / processed
        : ratio(after.stageMs[stage], after.processed)
    const hits = after.cache.hits - before.cache.hits
    return {
      seconds: elapsedMs / 1000,
      samples,
      batches,
      samplesPerSecond: ratio(1000 * samples, elapsedMs),
      waitShare: Math.min(1, ratio(this.waitMs + waitingMs, elapsedMs)),
      waitMedianMs: batches > 0 ? this.waits.percentile(0.5) : waitingMs,
      waitP95Ms: Math.max(waitingMs, this.waits.percentile(0.95)),
      queueDepth: batches > 0 ? this.depths / batches : after.queueDepth,
      cpuCores: ratio(to.cpuMs - from.cpuMs, elapsedMs),
      // A thread that ends takes its total with it.
      starvedCores: Math.max(0, ratio(to.starvedMs - from.starvedMs, elapsedMs)),
      memoryBytes: Math.max(from.memoryBytes, to.memoryBytes),
      stageMs: {
        read: stageMs('read'),
        decode: stageMs('decode'),
        transform: stageMs('transform'),
        collate: stageMs('collate'),
      },
      cacheHitShare: ratio(hits, hits + after.cache.misses - before.cache.misses),
      bytesPerSample: ratio(after.bytesRead - before.bytesRead, processed),
      osCacheShare: osCacheShare(from, to),
      device: deviceTimes(before, after, batches),
      network: networkRates(before, after, elapsedMs),
    }
  }
}
