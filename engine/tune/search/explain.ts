import { figure, formatBytes, percent, plural } from '../../errors/wording.js'
import { slowestStage, totalMs } from '../measure/stretch.js'
import { describeDevice, STAGE_NAMES } from '../measure/wording.js'
import { byCost, eligible, neededRate } from './choice.js'
import type { Ledger } from './ledger.js'
import { coresBusy } from './predict.js'
import type { Candidate, Goal, Trial, TuneResult } from './types.js'

type Engine = TuneResult['engine']

export function describeCandidate(candidate: Candidate, goal: Pick<Goal, 'batchSize'>, engine: Engine): string {
  const { workers, prefetch, cache, device, batchSize, persistent } = candidate
  const parts =
    engine === 'pytorch'
      ? [
          `num_workers=${workers}`,
          workers > 0 && `prefetch_factor=${prefetch}`,
          persistent && 'persistent_workers=True',
        ]
      : [plural(workers, 'worker'), `prefetch ${prefetch}`, `${cache === 'none' ? 'no' : cache} cache`]
  return [...parts, device === 'webgpu' && 'WebGPU', batchSize !== goal.batchSize && `batches of ${batchSize}`]
    .filter(Boolean)
    .join(', ')
}

/** The median rate, and the spread where there were repeats. */
export function describeRate({ samplesPerSecond, repeats }: Trial): string {
  const spread = `${figure(Math.min(...repeats))}–${figure(Math.max(...repeats))} in ${repeats.length} trials`
  return `${figure(samplesPerSecond)} samples a second (${repeats.length > 1 ? spread : 'one trial'})`
}

function limit(ledger: Ledger, { stageMs, ...rest }: Trial): string {
  if (!stageMs) return ''
  const stage = slowestStage(stageMs)
  const cost = `${STAGE_NAMES[stage]} takes ${percent(stageMs[stage] / (totalMs(stageMs) || 1))} of worker time`
  return coresBusy(ledger, { stageMs, ...rest }) ? `${cost} and the cores are busy.` : `${cost}.`
}

/** Why this choice, in a few sentences. */
export function explain(ledger: Ledger, choice: Trial, engine: Engine): string {
  const { goal } = ledger
  const name = (trial: Trial): string => describeCandidate(trial, goal, engine)
  const needed = `the ${figure(neededRate(goal))} needed`
  const others = eligible(ledger.trials()).filter((trial) => name(trial) !== name(choice))
  const gives = `${describeRate(choice)}${goal.stepMs > 0 ? ` against ${needed}` : ''}`
  const uses = `It uses ${choice.cpuCores < 0.01 ? 'under 0.01' : choice.cpuCores.toFixed(2)} cores and about ${formatBytes(choice.memoryBytes)}${goal.ranks > 1 ? ` for each of ${goal.ranks} ranks` : ''}.`
  if (choice.keepsUp) {
    const [miss] = others
      .filter((trial) => byCost(goal)(trial, choice) < 0)
      .sort((a, b) => b.samplesPerSecond - a.samplesPerSecond)
    const why =
      miss && miss.waitShare >= 0.01
        ? `training would wait ${percent(miss.waitShare)} of the time`
        : 'there is no headroom'
    const cheaper = miss ? ` With ${name(miss)}, ${why}.` : ''
    return `The cheapest setting that keeps up is ${name(choice)}: ${gives}. ${uses}${cheaper}`
  }
  const tied = others.filter((trial) => trial.tiedWithBest).length
  const opening =
    goal.stepMs === 0
      ? 'The fastest setting is'
      : `Nothing keeps up${choice.waitShare < 0.01 ? ' with headroom to spare' : ''}. The best is`
  return [
    `${opening} ${name(choice)}: ${gives}.`,
    goal.stepMs > 0 && `Training would wait ${percent(choice.waitShare)} of the time.`,
    tied > 0 && `It ties with ${plural(tied, 'other')}, and is the cheapest of them.`,
    uses,
    limit(ledger, choice),
  ]
    .filter(Boolean)
    .join(' ')
}

/** Which of the two devices to collate on. */
export function explainDevices({ trials, choice, neededSamplesPerSecond: needed }: TuneResult): string {
  const name = ({ deviceTimes }: Trial): string => (deviceTimes ? `WebGPU (${deviceTimes.adapter.name})` : 'the CPU')
  const other = trials.find(({ device }) => device !== choice.device)
  const rival = other?.deviceTimes?.adapter.software
    ? 'The only adapter is software, which says nothing about a GPU.'
    : other && `On ${name(other)}: ${describeRate(other)}.`
  return [
    `Collate on ${name(choice)}: ${describeRate(choice)}${needed ? ` against the ${figure(needed)} needed` : ''}.`,
    choice.keepsUp === false && `Training would still wait ${percent(choice.waitShare)} of the time.`,
    rival ?? 'WebGPU was not timed.',
  ]
    .filter(Boolean)
    .join(' ')
}

/** What the reason leaves out, and the user should still know. */
export function caveats(ledger: Ledger, choice: Trial): string[] {
  const { goal } = ledger
  const trials = ledger.trials()
  const onGpu = trials.find((trial) => trial.deviceTimes)
  const part = `The cache holds ${percent(choice.cacheShare)} of the samples, so the rate blends cached and uncached trials. `
  const { cache, cacheShare } = choice
  const stored = formatBytes(cacheShare * ledger.runner.fullCacheBytes(cache))
  const notes = [
    cache !== 'none' &&
      `${cacheShare < 1 ? part : ''}The cache helps from the second epoch: the first runs at the uncached rate.`,
    cache === 'shared' &&
      `It takes about ${stored} of disk, once for all ranks, and later runs start with it filled. BATCHSCOPE_MAX_CACHE caps it.`,
    cache === 'decoded' && goal.ranks === 1 && 'With cache "shared" instead, later runs would start with it filled.',
    onGpu?.deviceTimes && describeDevice(onGpu.deviceTimes),
    goal.stepMs > 0 &&
      trials.some((trial) => trial.batchSize !== goal.batchSize) &&
      `The step time is taken to be for batches of ${goal.batchSize}, and to grow in proportion with the batch size.`,
    goal.ranks > 1 &&
      `Each of ${goal.ranks} ranks gets ${figure(goal.cores)} ${goal.cores === 1 ? 'core' : 'cores'} and ${formatBytes(goal.memoryBudget)}. One rank was measured, and its rates are capped to that share of the cores.`,
    ledger.memoryBound &&
      !choice.keepsUp &&
      `The memory budget of ${formatBytes(goal.memoryBudget)} limited the search.`,
    !choice.keepsUp && choice.workers >= goal.maxWorkers && `The search stops at ${plural(goal.maxWorkers, 'worker')}.`,
    ledger.outOfTime && 'The time budget ran out before the search was done, so a longer one may find better settings.',
  ]
  return [...notes.filter((note) => typeof note === 'string'), ...ledger.notes]
}
