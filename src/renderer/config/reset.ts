import { sameJson } from '../../../engine/config/same-json.js'
import type { Config } from '../../../engine/config/schema.js'
import { editConfig } from '../store/index.js'

function withoutExclusions({ dataset: { exclude, excludeDigests, ...dataset }, ...config }: Config): object {
  return { ...config, dataset }
}

export function canReset(config: Config, starting: Config): boolean {
  return !sameJson(withoutExclusions(config), withoutExclusions(starting))
}

/** Exclusions stay: they are findings about the data, and no setting. */
export function reset(starting: Config): void {
  editConfig(({ dataset: { exclude, excludeDigests } }) => ({
    ...starting,
    dataset: { ...starting.dataset, exclude, excludeDigests },
  }))
}
