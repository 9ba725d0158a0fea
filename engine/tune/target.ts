import type { Config } from '../config/schema.js'
import { openSource, selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { openCore } from '../loader/open.js'
import type { HostOptions, LoaderCore } from '../loader/types.js'
import type { WorkOptions } from '../runtime/task.js'

/** The pipeline to measure. Its dataset is indexed once, however many loaders are opened on it. */
export interface Target {
  config: Config
  source: Source
  split: string
  /** Opens a loader on this source and split, with a variant of the config. */
  open: (config: Config, options: HostOptions) => Promise<LoaderCore>
}

export async function openTarget(config: Config, wanted?: string, options?: WorkOptions): Promise<Target> {
  const source = await openSource(config.dataset, options)
  const { split } = selectSplit(source, wanted ?? config.dataset.split)
  return { config, source, split, open: (variant, host) => openCore(variant, { ...host, source, split }) }
}
