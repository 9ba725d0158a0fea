import { percent } from '../../../../engine/errors/wording.js'
import type { RunRecord } from '../../../../engine/service/tune/history.js'

export type Changes = Record<'rate' | 'cores' | 'memory', string>

/** A search's rate is the most that it can give, and a paced live run's is what was asked of it. */
const isPaced = ({ kind, stepMs }: RunRecord): boolean => kind === 'live' && stepMs > 0

function whyNotComparable(first: RunRecord, second: RunRecord): string | undefined {
  // A watched run's step time is measured, and so never twice the same.
  const watched = [first, second].filter(({ kind }) => kind === 'watch').length
  if (watched === 1) return 'one is watched'
  if (watched === 0 && first.stepMs !== second.stepMs) return 'step times differ'
  if (first.dataset !== second.dataset || first.split !== second.split) return 'data differs'
  if (isPaced(first) !== isPaced(second)) return 'one is paced'
  return isPaced(first) && first.settings.batchSize !== second.settings.batchSize ? 'paces differ' : undefined
}

function change(before: number, after: number): string {
  return before > 0 ? `${after >= before ? '+' : '−'}${percent(Math.abs(after / before - 1))}` : ''
}

/** A percentage is given only between runs that were asked for the same thing. */
export function changesBetween(first: RunRecord, second: RunRecord): Changes {
  const reason = whyNotComparable(first, second)
  if (reason) return { rate: reason, cores: '', memory: '' }
  const overlap = first.spread[0] <= second.spread[1] && second.spread[0] <= first.spread[1]
  return {
    rate: `${change(first.samplesPerSecond, second.samplesPerSecond)}${overlap ? ', within the spread' : ''}`,
    cores: change(first.cpuCores, second.cpuCores),
    memory: (first.kind === 'live') === (second.kind === 'live') ? change(first.memoryBytes, second.memoryBytes) : '',
  }
}
