import type { Settings } from '../../../../engine/config/schema.js'
import { settingsFor } from '../../../../engine/config/split-settings.js'
import type { SearchRequest } from '../../../../engine/service/calls/tune.js'
import type { TuneResult } from '../../../../engine/tune/search/types.js'
import type { CurrentDataset } from '../../store/index.js'
import type { Conditions } from '../settings.js'

const ENGINE_SETTINGS = ['workers', 'prefetch', 'cache', 'cacheBytes', 'requests']

/** The settings that a search's result does not depend on, because the search sets them itself. */
export const VARIED: Record<SearchRequest['kind'], string[]> = {
  auto: ENGINE_SETTINGS,
  sweep: ['workers', 'prefetch'],
  devices: ['device', 'cache', 'cacheBytes'],
  pytorch: ENGINE_SETTINGS,
}

/** What taking a search's choice changes in the config: only what the search varied. */
export function changesFor(
  kind: SearchRequest['kind'],
  { choice, config, network }: TuneResult,
  measured: Conditions,
  dataset: CurrentDataset,
): Partial<Settings> {
  const { batchSize, workers, prefetch, cache, cacheBytes, device } = choice
  const collate = { ...dataset.settings.collate, device }
  if (kind === 'pytorch') return { pytorch: settingsFor(config, measured.split, dataset).pytorch }
  if (kind === 'devices') return { collate }
  if (kind === 'sweep') return { workers, prefetch }
  return {
    ...{ workers, prefetch, cache, collate },
    ...(network?.requests && { requests: network.requests }),
    ...(cacheBytes !== undefined && { cacheBytes }),
    ...(batchSize !== measured.settings.batchSize && { batchSize }),
  }
}
