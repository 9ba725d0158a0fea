import type { DatasetConfig } from '../dataset/options.js'
import type { DatasetDescription } from '../dataset/description.js'
import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { CODE_FORMAT, codeOf, ownLoaderError, type CodeReference } from '../hosted/reference.js'
import type { PythonOptions } from '../hosted/types.js'
import { runTask, type WorkOptions } from '../runtime/task.js'
import { leavingNoDraft } from '../storage/cache/drafts.js'
import { withoutSecrets, withSecrets } from '../storage/secrets.js'
import type { Source } from './source.js'
import { DEFAULT_SPLIT } from './splits.js'

export interface SourceOptions extends WorkOptions {
  /** Lets `FILE.py:NAME` run. Its Python lasts until `signal` aborts. */
  code?: PythonOptions
  /** Only some samples will be read, so data on a server is not downloaded to index it faster. */
  glance?: boolean
}

async function openCodeSource(
  reference: CodeReference,
  dataset: DatasetConfig,
  options: SourceOptions,
): Promise<Source> {
  const { code, ...work } = options
  if (!code) throw ownLoaderError(dataset.path)
  const { openCode } = await import('../hosted/open.js')
  const { description, ...opened } = await openCode(reference, dataset, { ...work, ...code })
  const classes = description.fields.find((field) => field.classes)?.classes ?? []
  return {
    format: CODE_FORMAT,
    ...opened,
    splits: { [DEFAULT_SPLIT]: description },
    files: { [DEFAULT_SPLIT]: [] },
    classes,
  }
}

/** Works out the format, splits, fields and classes of `dataset.path`, in another thread. */
export async function openSource(dataset: DatasetConfig, options: SourceOptions = {}): Promise<Source> {
  const reference = codeOf(dataset)
  if (reference) return openCodeSource(reference, dataset, options)
  // The thread may have started before this process learnt the secrets, so it is given them, and masks them itself.
  const request = { ...dataset, path: withSecrets(withoutSecrets(dataset.path)), glance: options.glance }
  return leavingNoDraft(() => runTask(new URL('./index-task.js', import.meta.url), request, options))
}

/** The named split, or else `train`, or else the first. */
export function selectSplit({ splits }: Source, name?: string): { split: string; description: DatasetDescription } {
  const names = Object.keys(splits)
  const split = name ?? (names.includes(DEFAULT_SPLIT) ? DEFAULT_SPLIT : names[0])
  if (names.includes(split)) return { split, description: splits[split] }
  const message = `The dataset has no split "${split}".\nUse one of: ${listOf(names, 20)}.`
  throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.split' })
}
