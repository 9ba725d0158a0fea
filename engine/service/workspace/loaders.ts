import type { DeviceOpener } from '../../collate/device.js'
import { abortedError } from '../../errors/errors.js'
import { openBatchLoader } from '../../loader/open.js'
import type { HostOptions, BatchLoader } from '../../loader/types.js'
import type { ModuleConsent } from './module-consent.js'
import type { OpenDataset } from './workspace.js'

/** The source comes with the config, so that a late call cannot run one dataset's config on the next dataset. */
export type LoaderOpener = (
  pipeline: Pick<OpenDataset, 'source' | 'split' | 'config'>,
  options?: HostOptions,
) => Promise<BatchLoader>

export function loaderOpener(consent: ModuleConsent, openDevice?: DeviceOpener): LoaderOpener {
  return async ({ source, split, config }, options = {}) => {
    await consent.require(config, options.signal)
    if (options.signal?.aborted) throw abortedError()
    return openBatchLoader(config, { openDevice, ...options, source, split })
  }
}
