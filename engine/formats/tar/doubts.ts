import path from 'node:path'
import { listOf } from '../../errors/wording.js'
import { unsupportedError } from '../../storage/data-errors.js'
import { mediaOf } from '../fields.js'
import type { IndexContext } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { splitInName, splitNamed } from '../splits.js'
import { stringAt } from '../string-table.js'
import { archiveName } from './member-table.js'
import type { IndexedShard } from './shard.js'

/** Files that hold many samples each. */
const CONTAINER =
  /(\.(csv|tsv|jsonl|ndjson|parquet|arrow|feather|tar|tgz|zip|h5|hdf5|mat|xlsx?|data|arff)|-ubyte)(\.(gz|zstd?))?$/i
/** Enough to tell, and quick in a shard of any size. */
const MOST_NAMES = 20_000
const UNPACK = 'Unpack it, and open what it holds.'
const AS_WEBDATASET: Offer = { title: 'A WebDataset', dataset: { format: 'webdataset' } }
const AS_FOLDERS: Offer = { title: 'Only its images or clips', dataset: { format: 'tar-folder' } }

function namesOf({ names, sizes }: IndexedShard, start = 0, end = sizes.length): string[] {
  return Array.from({ length: Math.min(end - start, MOST_NAMES) }, (_, at) => stringAt(names, start + at))
}

/** Why the samples of a shard look like the files of something else. */
function doubtOf(shard: IndexedShard): string | undefined {
  const { starts, fields } = shard
  const [samples, names] = [starts.length - 1, namesOf(shard, 0, starts.at(-1))]
  const folders = new Set(names.map((name) => path.posix.dirname(name)))
  const words = [...folders].flatMap((folder) => folder.split('/'))
  const stems = names.map((name) => path.posix.basename(name).split('.')[0]).filter((stem) => !/\d/.test(stem))
  const splits = new Set([...words.map(splitNamed), ...stems.map((stem) => splitInName(stem)?.split)].filter(Boolean))
  if (splits.size > 1) return `members of several splits (${listOf([...splits] as string[])}), which would be mixed`
  const alone = starts.filter((start, at) => starts[at + 1] - start === 1).length
  if (alone <= samples / 2) return undefined
  const containers = names.filter((name) => CONTAINER.test(name))
  if (containers.length > 0) return `files that may each hold many samples (${listOf(containers, 3)})`
  if (folders.size > 1) return `files in several folders that share no keys (${listOf([...folders], 3)})`
  const shareNothing = fields.every(({ count }) => count < samples / 2)
  return shareNothing ? `unrelated files (${listOf(names, 3)})` : undefined
}

/** One archive for each class, as ImageNet has: only media, in archives that no counter names. */
function mayBeClasses(shards: IndexedShard[]): boolean {
  if (shards.length < 2 || shards.some(({ paired }) => paired)) return false
  const hasOnlyLooseMedia = (shard: IndexedShard): boolean =>
    shard.fields.every(({ field }) => mediaOf(`.${field.name}`) && !field.name.includes('.')) &&
    namesOf(shard).every((name) => !name.includes('/'))
  const names = shards.map(({ file }) => archiveName(file.key))
  const areCounted = new Set(names.map((name) => name.replace(/[0-9a-f-]{16,}|\d+/gi, '#'))).size === 1
  const namesItsMembers = (shard: IndexedShard, at: number): boolean =>
    /^[a-z]\d+$/i.test(names[at]) && namesOf(shard).every((name) => name.startsWith(names[at]))
  const areIds = shards.every(namesItsMembers) || names.every((name) => /^n\d{8}$/.test(name))
  return (!areCounted || areIds) && shards.every(hasOnlyLooseMedia)
}

export function checkNotClasses(groups: Map<string, IndexedShard[]>, { root }: IndexContext): void {
  const shards = [...groups.values()].find(mayBeClasses)
  if (!shards) return
  const names = listOf(
    shards.map(({ file }) => file.key),
    3,
  )
  const offers = [
    { title: 'Each archive is a class', dataset: { format: 'tar-folder', labels: 'folders' } },
    { title: 'No labels', dataset: { format: 'tar-folder', labels: 'none' } },
  ]
  const cause = `its archives hold only images or clips, and each may be a class: ${names}`
  throw questionError(root, cause, offers, 'To read them as shards, set "dataset.format" to "webdataset".')
}

/** Any archive passes for a WebDataset, with a sample for each file. */
export function checkWebDataset(shards: IndexedShard[]): void {
  const fix = `${UNPACK} If it is a WebDataset, set "dataset.format" to "webdataset".`
  for (const shard of shards) {
    const keyed = shard.starts.at(-1)!
    if (shard.sizes.length > 2 * keyed) {
      const cause = `it is no WebDataset, since most of its members are not named KEY.FIELD: ${listOf(namesOf(shard, keyed), 3)}`
      throw unsupportedError(shard.file.path, cause, fix)
    }
    const doubt = doubtOf(shard)
    if (doubt)
      throw questionError(
        shard.file.path,
        `it may be no WebDataset, for it holds ${doubt}`,
        [AS_FOLDERS, AS_WEBDATASET],
        fix,
      )
  }
}
