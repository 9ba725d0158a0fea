import { sameJson } from '../../../engine/config/same-json.js'
import type { Settings } from '../../../engine/config/schema.js'
import type { TuneGoal } from '../../../engine/service/calls/tune.js'
import type { CurrentDataset } from '../store/index.js'

/** What was in force when something was measured. */
export interface Conditions extends Pick<CurrentDataset, 'config' | 'split' | 'settings' | 'fields'> {
  goal: TuneGoal
}

const CHANGE_NAMES: Record<string, string> = {
  stepMs: 'step time',
  memoryGiB: 'memory budget',
  ranks: 'number of ranks',
  batchSize: 'batch size',
  device: 'collate device',
  workers: 'number of workers',
  requests: 'number of requests',
  cacheBytes: 'cache',
  ...Object.fromEntries(['split', 'dataset', 'prefetch', 'cache'].map((key) => [key, key])),
}

function flatten({ config, split, settings, fields: all, goal }: Conditions): Record<string, unknown> {
  const { collate, pytorch, ...rest } = settings
  const { device, ...collator } = collate
  // An export writes the last three out as they were found, which changes nothing.
  const { excludeDigests, split: main, classes, fields, ...options } = config.dataset
  const dataset = { ...options, fields: fields ?? all.filter(({ onRequest }) => !onRequest).map(({ name }) => name) }
  const { flatOut, stepMs, memoryGiB, ranks } = goal
  return { split, dataset, stepMs: flatOut ? 0 : stepMs, memoryGiB, ranks, device, collator, ...rest }
}

/** Names the first thing that is no longer as it was measured, nor as the result would set it. */
export function whatChanged(
  then: Conditions,
  now: Conditions,
  ignored: readonly string[],
  applied: Partial<Settings> = {},
): string | undefined {
  const [before, after, current] = [then, { ...then, settings: { ...then.settings, ...applied } }, now].map(flatten)
  const key = Object.keys({ ...before, ...current }).find(
    (each) =>
      !ignored.includes(each) && !sameJson(before[each], current[each]) && !sameJson(after[each], current[each]),
  )
  return key && (CHANGE_NAMES[key] ?? 'pipeline')
}

export function isInForce(changes: Partial<Settings>, settings: Settings): boolean {
  return Object.entries(changes).every(([key, value]) => sameJson(settings[key as keyof Settings], value))
}

/** Up to 16 distinct whole numbers in rising order, or undefined if the text holds anything else. */
export function parseCounts(text: string, least: number, most: number): number[] | undefined {
  const counts = [
    ...new Set(
      text
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(Number),
    ),
  ].sort((a, b) => a - b)
  const valid =
    counts.length <= 16 && counts.every((count) => Number.isInteger(count) && count >= least && count <= most)
  return valid ? counts : undefined
}
