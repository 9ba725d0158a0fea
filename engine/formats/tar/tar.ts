import type { IndexContext, IndexedData } from '../format.js'
import { filesBySplit, keysBySplit } from '../splits.js'
import { readsAtOnce } from '../../storage/ahead.js'
import { inOrder } from '../../runtime/in-order.js'
import { checkNotClasses, checkWebDataset } from './doubts.js'
import { indexShard, type IndexedShard } from './shard.js'
import { describeTarFolders, holdsFolders } from './tar-folder.js'
import { describeWebDataset } from './webdataset.js'

export { python } from './python.js'

function formatOf(groups: Map<string, IndexedShard[]>, context: IndexContext): string {
  const { format, labels } = context.options
  if (format) return format
  const shards = [...groups.values()].flat()
  if (labels && !shards.some(({ paired }) => paired)) return 'tar-folder'
  checkNotClasses(groups, context)
  if (holdsFolders(shards)) return 'tar-folder'
  checkWebDataset(shards)
  return 'webdataset'
}

/** Serves both `webdataset` and `tar-folder`, which only their members tell apart. */
export async function index(context: IndexContext): Promise<IndexedData> {
  const files = filesBySplit(context)
  const total = [...files.values()].flat().length
  const groups = new Map<string, IndexedShard[]>()
  const shards: IndexedShard[] = []
  const report: IndexContext['report'] = (update) =>
    context.report(total === 1 ? update : { label: 'Indexing shards', done: shards.length, total })
  for (const [split, own] of files) {
    const indexing = inOrder(own, readsAtOnce(context.root), (file) => indexShard(file, { ...context, report }))
    for await (const shard of indexing) shards.push(shard)
    groups.set(split, shards.slice(-own.length))
  }
  for (const { warnings } of shards) warnings.forEach(context.warn)
  if (formatOf(groups, context) === 'webdataset') {
    return { splits: describeWebDataset(groups, context), files: keysBySplit(files) }
  }
  const described = describeTarFolders(groups, context)
  const keysOf = (split: string): string[] => (files.get(split) ?? [...files.values()].flat()).map(({ key }) => key)
  return {
    ...described,
    format: 'tar-folder',
    files: Object.fromEntries(Object.keys(described.splits).map((split) => [split, keysOf(split)])),
  }
}
