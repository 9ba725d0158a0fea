import { BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import type { Source } from '../../formats/source.js'
import type { WorkOptions } from '../../runtime/task.js'
import { indexDataset } from '../workspace/indexing.js'
import type { OpenDataset } from '../workspace/workspace.js'

/** Undefined where the contents are unknown, as a module's are. */
export function contentsOf({ splits }: Source): string | undefined {
  const digests = Object.entries(splits).map(([name, { digest }]) => [name, digest])
  return digests.every(([, digest]) => digest !== undefined) ? JSON.stringify(digests) : undefined
}

/** A media folder lists no data files: each of its samples is one. */
function fileCount({ files, splits }: Source): number {
  return Object.values(files).flat().length || Object.values(splits).reduce((sum, { length }) => sum + length, 0)
}

/** Looks at the dataset again. Says whether it has gained files, and throws if it has changed in any other way. */
export async function hasNewFiles({ source, config }: OpenDataset, work: WorkOptions): Promise<boolean> {
  if (contentsOf(source) === undefined) return false
  const { path } = config.dataset
  const changed = (cause = ''): BatchscopeError =>
    new BatchscopeError('SOURCE_CHANGED', `${path} has changed since it was opened.${cause}\nReload the dataset.`, {
      path,
    })
  try {
    const { source: now } = await indexDataset(config.dataset, work)
    if (contentsOf(now) === contentsOf(source)) return false
    if (fileCount(now) > fileCount(source)) return true
  } catch (thrown) {
    if (work.signal?.aborted) return false
    const error = toBatchscopeError(thrown)
    throw error.code === 'MACHINE_FAULT' ? error : changed(` ${error.message.split('\n')[0]}`)
  }
  throw changed()
}
