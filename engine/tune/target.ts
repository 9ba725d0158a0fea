import type { DeviceOpener } from '../collate/device.js'
import type { Config } from '../config/schema.js'
import { openSource, selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import type { WorkOptions } from '../runtime/task.js'

/** The pipeline to measure. Its dataset is indexed once, however many loaders are opened on it. */
export interface Target {
  config: Config
  source: Source
  split: string
  openDevice?: DeviceOpener
}

export async function openTarget(config: Config, split?: string, options?: WorkOptions): Promise<Target> {
  const source = await openSource(config.dataset, options)
  return { config, source, split: selectSplit(source, split ?? config.dataset.split).split }
}
