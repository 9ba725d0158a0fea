import type { DatasetConfig } from '../dataset/options.js'
import type { DatasetDescription } from '../dataset/description.js'
import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { runTask, type WorkOptions } from '../runtime/task.js'
import { leavingNoDraft } from '../storage/cache/drafts.js'
import type { Source } from './source.js'
import { DEFAULT_SPLIT } from './splits.js'

/** Works out the format, splits, fields and classes of `dataset.path`, in another thread. */
export function openSource(dataset: DatasetConfig, options?: WorkOptions): Promise<Source> {
  return leavingNoDraft(() => runTask(new URL('./index-task.js', import.meta.url), dataset, options))
}

/** The named split, or else `train`, or else the first. */
export function selectSplit({ splits }: Source, name?: string): { split: string; description: DatasetDescription } {
  const names = Object.keys(splits)
  const split = name ?? (names.includes(DEFAULT_SPLIT) ? DEFAULT_SPLIT : names[0])
  if (names.includes(split)) return { split, description: splits[split] }
  const message = `The dataset has no split "${split}".\nUse one of: ${listOf(names, 20)}.`
  throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.split' })
}
