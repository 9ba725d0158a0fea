import { defaultWorkers } from '../loader/memory/default-workers.js'
import { Schedule } from '../loader/plan/schedule.js'
import { planSplit } from '../loader/plan/split-plan.js'
import { Resources } from '../loader/resources.js'
import type { Target } from './target.js'

/** The count that a loader takes where its settings name none, worked out with no loader opened. */
export function impliedWorkers(target: Omit<Target, 'open'>, cores?: number): number {
  // Only how many samples there are counts here.
  const plan = planSplit(target, { kept: new Uint32Array(target.source.splits[target.split].length) })
  const { settings, population, rank, worldSize } = plan
  const schedule = new Schedule(settings, population, { rank, worldSize })
  return defaultWorkers(settings, new Resources(plan, {}).sizes(schedule), cores)
}
