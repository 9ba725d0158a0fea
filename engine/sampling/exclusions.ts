import type { DatasetDescription } from '../dataset/description.js'
import type { DatasetConfig } from '../dataset/options.js'
import { runTask, type WorkOptions } from '../runtime/task.js'
import trace, { type Traced, type TraceRequest } from './exclusions/trace.js'
import { QUICK_KEYS } from './kept.js'

type Exclusions = Pick<DatasetConfig, 'exclude' | 'excludeDigests'>

/** An opened dataset with all of its splits, since an exclusion may name a sample of any. */
interface Opened {
  splits: Record<string, DatasetDescription>
}

async function traceExclusions(
  dataset: Exclusions,
  source: Opened,
  addPins: boolean,
  work?: WorkOptions,
): Promise<Traced> {
  const digests = new Map(Object.entries(dataset.excludeDigests ?? {}))
  const pins = new Map(dataset.exclude.map((key) => [key, digests.get(key)]))
  if (pins.size === 0) return { pins, warnings: [] }
  const request: TraceRequest = { splits: Object.values(source.splits), pins, addPins }
  const keys = request.splits.reduce((sum, { length }) => sum + length, 0)
  if (!addPins && digests.size === 0 && keys <= QUICK_KEYS) return trace(request)
  return runTask(new URL('./exclusions/trace.js', import.meta.url), request, work)
}

/** The keys that the excluded samples have now. Throws where it cannot tell which sample one of them means. */
export async function followExclusions(
  dataset: Exclusions,
  source: Opened,
  work?: WorkOptions,
): Promise<{ keys: string[]; warnings: string[] }> {
  const { pins, warnings } = await traceExclusions(dataset, source, false, work)
  return { keys: [...pins.keys()], warnings }
}

/** The same options, with the keys that the excluded samples have now and a digest for each. Throws as above. */
export async function pinExclusions<Options extends Exclusions>(
  dataset: Options,
  source: Opened,
  work?: WorkOptions,
): Promise<Options> {
  const { pins } = await traceExclusions(dataset, source, true, work)
  const digests = [...pins].filter((entry): entry is [string, string] => entry[1] !== undefined)
  const pinned = { ...dataset, exclude: [...pins.keys()], excludeDigests: Object.fromEntries(digests) }
  if (digests.length === 0) delete (pinned as Exclusions).excludeDigests
  return pinned
}
