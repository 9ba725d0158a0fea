import type { DatasetConfig } from '../../dataset/options.js'
import type { Source } from '../../formats/source.js'
import type { WorkOptions } from '../../runtime/task.js'
import { pinExclusions } from '../../sampling/exclusions.js'

export type Exclusions = Pick<DatasetConfig, 'exclude' | 'excludeDigests'>

export function exclusionsOf({ exclude, excludeDigests }: Exclusions): Exclusions {
  return { exclude, excludeDigests }
}

/**
 * The exclusions under today's keys, each with its digest. A key that the config file gives without one stays so,
 * since it must mean here what it means to every other reader of that file.
 */
export async function pinnedExclusions(
  given: Exclusions,
  inFile: Exclusions | undefined,
  source: Source,
  work?: WorkOptions,
): Promise<Exclusions> {
  const { exclude, excludeDigests = {} } = await pinExclusions(given, source, work)
  const fileKeys = new Set(inFile?.exclude)
  const known = new Set(Object.values(given.excludeDigests ?? {}))
  const digests = Object.entries(excludeDigests).filter(([key, digest]) => known.has(digest) || !fileKeys.has(key))
  return { exclude, excludeDigests: digests.length > 0 ? Object.fromEntries(digests) : undefined }
}
