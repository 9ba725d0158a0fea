import type { Config, Settings } from '../../../engine/config/schema.js'
import type { Candidate } from '../../../engine/tune/search/types.js'
import { editSettings, type CurrentDataset } from '../store/index.js'
import type { SearchKind } from './store.js'

/** Everything that a measurement depends on, apart from what the search itself varies. */
export function pipelineKey(kind: SearchKind, { config, split, settings }: CurrentDataset): string {
  const { workers, prefetch, cache, cacheBytes, pytorch, batchSize, collate, ...rest } = settings
  const dataset: Config['dataset'] = { ...config.dataset, split }
  return JSON.stringify([dataset, rest, { ...collate, device: undefined }, kind === 'auto' || batchSize])
}

/** What choosing a trial changes in the config. */
function changesFor(kind: SearchKind, candidate: Candidate, settings: Settings): Partial<Settings> {
  const { batchSize, workers, prefetch, cache, cacheBytes, device } = candidate
  if (kind === 'pytorch') return { pytorch: { numWorkers: workers, prefetchFactor: prefetch } }
  const collate = { ...settings.collate, device }
  if (kind === 'devices') return { collate }
  return { batchSize, workers, prefetch, cache, collate, ...(cacheBytes === undefined ? {} : { cacheBytes }) }
}

export function applyTrial(kind: SearchKind, candidate: Candidate, settings: Settings): void {
  editSettings(changesFor(kind, candidate, settings))
}

export function isApplied(kind: SearchKind, candidate: Candidate, settings: Settings): boolean {
  return Object.entries(changesFor(kind, candidate, settings)).every(
    ([key, value]) => JSON.stringify(settings[key as keyof Settings]) === JSON.stringify(value),
  )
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
