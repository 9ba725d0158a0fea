import type { RunningSettings } from '../../loader/types.js'
import type { Stage } from '../../errors/errors.js'
import { figure, formatBytes, percent, plural } from '../../errors/wording.js'
import type { CacheSizes } from '../memory.js'
import { describeDevice, STAGE_NAMES } from './wording.js'
import { deviceMs, slowestStage, totalMs, wantedCores } from './stretch.js'
import type { Summary, Verdict } from './types.js'
import { explainNetwork, isNetworkBound } from './network.js'

/** What a verdict needs to know beside the measurements. */
export interface Situation {
  settings: Pick<RunningSettings, 'workers' | 'prefetch' | 'batchSize' | 'cache' | 'requests'>
  /** 0 is flat out. */
  stepMs: number
  cores: number
  /** The loader's share of the memory, and the whole machine's. */
  memoryBudget: number
  machineBytes: number
  /** What the loader takes with these settings, and what a cache of every sample would add. */
  loaderBytes: number
  fullCacheBytes: CacheSizes
  keptSamples: number
  firstEpoch: boolean
  /** How long the batch that is due has taken so far, if that is far longer than batches take. */
  stalledMs?: number
}

/** Below this share of waiting, the loader counts as keeping up. */
const WAITING = 0.05
const BUSY = 0.8

function tenths(value: number): string {
  return figure(Math.round(10 * value) / 10)
}

function cacheAdvice(stage: Stage, summary: Summary, situation: Situation): string | undefined {
  const kind = stage === 'read' ? 'encoded' : 'decoded'
  const { settings, fullCacheBytes, memoryBudget, loaderBytes, firstEpoch } = situation
  const bytes = fullCacheBytes[kind]
  if ((stage !== 'read' && stage !== 'decode') || bytes === 0) return undefined
  if (settings.cache === 'shared') {
    if (summary.cacheHitShare > 0.98) return undefined
    const whole = `${formatBytes(fullCacheBytes.shared)} of disk, within cacheBytes and BATCHSCOPE_MAX_CACHE`
    return `The cache serves ${percent(summary.cacheHitShare)} of the samples${firstEpoch ? ' so far' : ''}. All would take ${whole}.`
  }
  if (settings.cache === kind || settings.cache === 'decoded') {
    if (firstEpoch) return 'The cache is still filling, and helps from the second epoch.'
    if (summary.cacheHitShare > 0.98) return undefined
    const whole = formatBytes(fullCacheBytes[settings.cache])
    return `The cache serves ${percent(summary.cacheHitShare)} of the samples. Set cacheBytes to ${whole} to hold them all.`
  }
  const needs = `${kind === 'encoded' ? 'An encoded' : 'A decoded'} cache needs ${formatBytes(bytes)}`
  const onDisk = kind === 'decoded' ? ' A shared cache lies on the disk, once for all ranks.' : ''
  const share = Math.max(0, memoryBudget - loaderBytes) / bytes
  return share >= 1
    ? `${needs}, and helps from the second epoch.`
    : `${needs}, and only ${percent(share)} of that fits the memory budget.${onDisk}`
}

const CHEAPER: Record<Stage, string> = {
  read: 'Move the data to faster storage, or pack small files into shards.',
  decode: 'Store the data smaller, or use more cores.',
  transform: 'Make the transforms cheaper, or use more cores.',
  collate: 'Use a smaller output size or dtype, or larger batches.',
}

function explainWaiting(stage: Stage, summary: Summary, situation: Situation): Pick<Verdict, 'evidence' | 'nextStep'> {
  const { cores, stepMs, settings } = situation
  const sampleMs = totalMs(summary.stageMs)
  const cost = `${STAGE_NAMES[stage]} takes ${percent(summary.stageMs[stage] / (sampleMs || 1))} of worker time`
  const cache = cacheAdvice(stage, summary, situation)
  const thenCache = (step: string): string => (cache ? `${step} ${cache}` : step)
  if (summary.cpuCores >= BUSY * cores) {
    const all = cores === 1 ? 'the one core is' : cores === 2 ? 'both cores are' : `all ${cores} cores are`
    return { evidence: `${cost} and ${all} busy, so more workers will not help.`, nextStep: cache ?? CHEAPER[stage] }
  }
  if (wantedCores(summary) >= BUSY * cores && summary.starvedCores > 0.2 * cores) {
    const got = `the loader gets only ${tenths(summary.cpuCores)} of ${plural(cores, 'core')}`
    return { evidence: `${cost}, and other work is taking the CPU: ${got}.`, nextStep: thenCache('Free some cores.') }
  }
  const workersBusy = (sampleMs * summary.samplesPerSecond) / 1000 / Math.max(1, settings.workers)
  if (settings.workers > 0 && workersBusy < 0.6) {
    const step =
      sampleMs * settings.batchSize < 1
        ? 'Batches are so cheap that handing them over costs more than building them. Use larger batches.'
        : `Raise prefetch to ${2 * settings.prefetch}, so that the workers can run further ahead.`
    return { evidence: `${cost}, but the workers are idle ${percent(1 - workersBusy)} of the time.`, nextStep: step }
  }
  const cpuMs = (1000 * summary.cpuCores) / summary.samplesPerSecond
  const useful = Math.round((cores * sampleMs) / cpuMs)
  const needed = stepMs > 0 ? Math.ceil((1.1 * sampleMs * settings.batchSize) / stepMs) : 4 * (settings.workers || 1)
  return {
    evidence: `${cost}, with ${tenths(summary.cpuCores)} of ${plural(cores, 'core')} in use.`,
    nextStep: thenCache(`Try ${plural(Math.max(settings.workers + 1, Math.min(useful || 0, needed, 256)), 'worker')}.`),
  }
}

/** A batch's turn at the device counts as collating, though no worker and no core is busy with it. */
function explainDevice(stage: Stage, summary: Summary): Pick<Verdict, 'evidence' | 'nextStep'> | undefined {
  const { device, batches, seconds } = summary
  if (!device || deviceMs(device) === 0) return undefined
  if (stage !== 'collate' && (deviceMs(device) * batches) / 1000 < BUSY * seconds) return undefined
  return {
    evidence: `WebGPU on ${device.adapter.name} is the limit, at ${figure(deviceMs(device))} ms a batch.`,
    nextStep: device.adapter.software ? 'Collate on the CPU.' : 'Collate on the CPU, or use a smaller size or dtype.',
  }
}

/** What the operating system's cache does to a measurement of reads. */
export function readNotes(summary: Summary, keptSamples: number, machineBytes: number): string[] {
  const { osCacheShare, bytesPerSample, stageMs, cacheHitShare } = summary
  const notes: string[] = []
  if (summary.network) return notes
  const fasterThanDisks = bytesPerSample / stageMs.read > 1e6
  if (osCacheShare !== null && osCacheShare > 0.2) {
    notes.push(`${percent(osCacheShare)} of the reads came from the operating system's cache, which is not disk speed.`)
  } else if (osCacheShare === null && fasterThanDisks && process.platform !== 'linux') {
    notes.push("Reads were fast enough to have come from the operating system's cache, which is not disk speed.")
  }
  const datasetBytes = cacheHitShare < 1 ? (bytesPerSample * keptSamples) / (1 - cacheHitShare) : 0
  if (datasetBytes > 0.8 * machineBytes) {
    notes.push(
      `The dataset, about ${formatBytes(datasetBytes)}, is too big to stay in the operating system's cache ` +
        `(${formatBytes(machineBytes)} of memory), so a whole epoch will read at disk speed.`,
    )
  }
  return notes
}

/** Says whether the loader holds training back, why, and what to do next. */
export function judge(summary: Summary, situation: Situation): Verdict {
  const { stepMs, settings, loaderBytes, memoryBudget } = situation
  // Beside a shared cache, a hit may be read too.
  const reads = settings.cache === 'shared' ? { ...summary, cacheHitShare: 0 } : summary
  const notes = readNotes(reads, situation.keptSamples, situation.machineBytes)
  if (situation.firstEpoch) notes.unshift('These figures are from the first epoch, and the steady state may differ.')
  if (summary.device) notes.push(describeDevice(summary.device))
  if (loaderBytes > memoryBudget) {
    notes.push(
      `These settings need about ${formatBytes(loaderBytes)}, over the budget of ${formatBytes(memoryBudget)}.`,
    )
  }
  const waits = `Training waits ${percent(summary.waitShare)} of the time.`
  const stage = slowestStage(summary.stageMs)
  if (situation.stalledMs !== undefined) {
    const isRemote = (summary.network?.idleShare ?? 0) > 0
    return {
      bottleneck: isRemote ? 'network' : stage,
      headline: `No batch has come for ${Math.round(situation.stalledMs / 1000)} s.${stepMs > 0 ? ` ${waits}` : ''}`,
      evidence: isRemote ? 'The server is slow to answer.' : 'A read or a transform is slow, or hangs.',
      nextStep: 'Check that the storage answers. A worker that passes timeoutMs over one sample is replaced.',
      notes,
    }
  }
  // An epoch's first batch may start from an empty queue, which weighs on very short epochs whatever the settings.
  const rarelyWaits = summary.waitShare < 3 * WAITING && summary.queueDepth >= 0.6 * settings.prefetch
  if (stepMs > 0 && (summary.waitShare < WAITING || rarelyWaits)) {
    return {
      bottleneck: 'consumer',
      headline: `The loader keeps up. ${waits}`,
      evidence: `The queue holds ${tenths(summary.queueDepth)} of ${plural(settings.prefetch, 'batch', 'batches')} on average, so the training step sets the pace.`,
      nextStep:
        settings.workers > 1 || settings.prefetch > 2 || settings.cache !== 'none'
          ? 'Tuning can look for cheaper settings that still keep up.'
          : 'There is nothing to change.',
      notes,
    }
  }
  const headline =
    stepMs > 0 ? waits : `Flat out, the loader gives ${figure(summary.samplesPerSecond)} samples a second.`
  if (isNetworkBound(summary))
    return { bottleneck: 'network', headline, ...explainNetwork(summary.network!, settings.requests), notes }
  const onDevice = explainDevice(stage, summary)
  return {
    bottleneck: onDevice ? 'collate' : stage,
    headline,
    ...(onDevice ?? explainWaiting(stage, summary, situation)),
    notes,
  }
}
