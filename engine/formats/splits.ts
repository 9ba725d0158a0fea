import path from 'node:path'
import { listOf, plural } from '../errors/wording.js'
import type { IndexContext, StatedPart, StatedSplits } from './format.js'
import { offerFiles } from './offer-files.js'
import { questionError, type Offer } from './question.js'
import type { DataFile } from '../storage/file-ref.js'

export const DEFAULT_SPLIT = 'train'

/** The words that name a split, in the order in which splits are shown. */
const SPLIT_WORDS = new Map([
  ['train', 'train'],
  ['training', 'train'],
  ['val', 'val'],
  ['valid', 'valid'],
  ['validation', 'validation'],
  ['dev', 'dev'],
  ['eval', 'eval'],
  ['test', 'test'],
  ['testing', 'test'],
  ['t10k', 'test'],
])
const SPLIT_ORDER = [...new Set(SPLIT_WORDS.values())]
const SPLIT_IN_NAME = new RegExp(`(?<![a-z])(${[...SPLIT_WORDS.keys()].join('|')})(?![a-z])`, 'gi')
/** With the reading that joins them, as many as a question shows. */
const MOST_CHOICES = 5
const HUGGING_FACE_SHARD = /^(\w+(?:\.\w+)*)-\d{5}-of-\d{5}\b/

/** The split that a folder of exactly this name holds. */
export function splitNamed(name: string): string | undefined {
  return SPLIT_WORDS.get(name.toLowerCase())
}

/** The split that a name mentions as a word, and the name without it: `x_train` is `x` in `train`. */
export function splitInName(name: string): { split: string; rest: string } | undefined {
  const matches = [...name.matchAll(SPLIT_IN_NAME)]
  if (new Set(matches.map(([word]) => splitNamed(word))).size !== 1) return undefined
  const [{ 0: word, index }] = matches
  const [before, after] = [name.slice(0, index), name.slice(index + word.length)]
  const rest = before ? before.replace(/[-_. ]$/, '') + after : after.replace(/^[-_. ]/, '')
  return { split: splitNamed(word)!, rest }
}

function splitInPath(key: string): string | undefined {
  const folders = key.split('/')
  const name = folders.pop()!
  const fromFolder = folders
    .map((folder) => splitNamed(folder.replace(/^split=|\.(zip|csv|jsonl?|parquet)$/g, '')))
    .find(Boolean)
  return fromFolder ?? splitInName(name)?.split
}

/** Hugging Face allows any split name: `data/NAME-00000-of-00002.parquet`, `NAME/data-00000-of-00002.arrow`. */
function huggingFaceSplit(key: string): string | undefined {
  const stem = HUGGING_FACE_SHARD.exec(path.posix.basename(key))?.[1]
  const name = stem === 'data' ? key.split('/').at(-2) : stem
  return name === undefined ? undefined : (splitNamed(name) ?? name)
}

/** Each file's split, or undefined for one whose path names none. */
export function splitsOfKeys(keys: readonly string[]): (string | undefined)[] {
  const byWord = keys.map(splitInPath)
  const byShard = keys.map(huggingFaceSplit)
  // A lone `corpus-00000-of-00009` is the dataset's name, not a split's.
  const shardsNameSplits = new Set(byShard.filter(Boolean)).size > 1
  return keys.map((_, at) => (shardsNameSplits ? byShard[at] : undefined) ?? byWord[at])
}

/** Entries with the usual splits first, in their usual order. */
export function inSplitOrder<T>(entries: Iterable<[string, T]>): [string, T][] {
  const rank = (split: string): number =>
    SPLIT_ORDER.includes(split) ? SPLIT_ORDER.indexOf(split) : SPLIT_ORDER.length
  return [...entries].sort(([a], [b]) => rank(a) - rank(b))
}

export function appendTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key)
  if (group) group.push(item)
  else groups.set(key, [item])
}

/** Numbers that tell whole datasets apart, and not the shards of one. */
const VARIANT =
  /(?<![a-z])(fold|v|ver|version|seed|run)[-_ ]?\d+|(?<![a-z\d])\d+[-_]?(k|m|pct|percent|shots?)(?![a-z\d])/gi
/** Where every file has such a number, as `train_100` and `train_5000` do, it is a size. */
const ROUND_NUMBER = /(?<!\d)[1-9]\d*00\.[a-z.]+$/i

/** A path without its shard numbers and hashes. Shards of one dataset have the same. */
function shardPattern(key: string): string {
  const names = key.normalize().split('/')
  // Numbered folders that each have their own train and test are datasets too.
  const own = Math.max(
    0,
    names.findIndex((name) => !name.includes('=') && splitInName(name)),
  )
  const outer = names.slice(0, own).filter((name) => !name.includes('='))
  const inner = names
    .slice(own)
    .join('/')
    .replace(/=[^/]*\//g, '/')
    .replace(/[0-9a-f-]{16,}/gi, '#')
  return [...outer, ...(inner.match(VARIANT) ?? []), inner.replace(/\d+/g, '#').replace(/\.(gz|zstd?)$/i, '')].join('/')
}

/** Each folder at the level where the paths first differ, where each file is in one. */
function partingFolders(keys: readonly string[]): string[] {
  const paths = keys.map((key) => key.split('/'))
  const depth = paths[0].findIndex((name, at) => paths.some((other) => other[at] !== name))
  if (paths.some((names) => names.length === depth + 1)) return []
  return [...new Set(paths.map((names) => names.slice(0, depth + 1).join('/')))]
}

/** The files of another split that go with `key`, as `val_fold2` goes with `train_fold2`. All, where none is so named. */
function counterparts(key: string, others: string[]): string[] {
  const nameOf = (each: string): string => shardPattern(each).replace(SPLIT_IN_NAME, '')
  const own = others.filter((other) => nameOf(other) === nameOf(key))
  return own.length > 0 ? own : others
}

/** In a folder it falls to us to tell that files are one dataset's shards. A pattern is the user's word. */
export function checkShards(keys: readonly string[], context: IndexContext): void {
  const { root, origin, keys: all } = context
  const sets = new Map<string, string[]>()
  const areSizes = keys.every((key) => ROUND_NUMBER.test(key)) && new Set(keys.map(({ length }) => length)).size > 1
  if (origin === 'folder') for (const key of keys) appendTo(sets, areSizes ? key : shardPattern(key), key)
  if (sets.size <= 1) return
  const splits = [...groupBySplit(context)]
  const only = (title: string, kept: (own: string[]) => string[]): Offer =>
    offerFiles(
      root,
      title,
      splits.map(([split, own]) => [split, kept(own)]),
      all,
    )
  const folders = partingFolders(keys)
  const choices = (folders.length > 0 ? folders : [...sets.keys()]).slice(0, MOST_CHOICES).map((choice) => {
    if (folders.length === 0) {
      const chosen = sets.get(choice)!
      return only(`Only ${listOf(chosen, 1)}`, (own) =>
        own.includes(chosen[0]) ? chosen : counterparts(chosen[0], own),
      )
    }
    const isKept = (key: string): boolean => folders.every((other) => other === choice || !key.startsWith(`${other}/`))
    return only(`Only ${choice}`, (own) => own.filter(isKept))
  })
  const differInCase = new Set([...sets.keys()].map((pattern) => pattern.toLowerCase())).size === 1
  const cause = differInCase
    ? `it has names that differ only in case: ${listOf(keys)}`
    : `its files are not named as shards of one dataset, and may repeat each other: ${listOf(keys)}`
  const fix = 'Open one file, join them with a pattern, or give each split its files in "dataset.files".'
  throw questionError(root, cause, [...choices, only('All files joined', (own) => own)], fix)
}

/** What has no split may be left out beside training data. Beside none, it is likely to be the training data. */
export function checkTrainingKept(
  root: string,
  splits: readonly string[],
  unsplit: readonly string[],
  offers: Offer[] = [],
): void {
  if (unsplit.length === 0 || splits.some((split) => split.includes(DEFAULT_SPLIT))) return
  const cause = `it has ${listOf(splits)} but no "train" split, and ${listOf(unsplit, 3)} would be left out`
  throw questionError(
    root,
    cause,
    offers,
    'Open what you want by its own path, or give each split its files in "dataset.files".',
  )
}

export function keysOf(parts: readonly StatedPart[]): string[] {
  return [...new Set(parts.flatMap(({ keys }) => keys))]
}

/** What is stated of `keys` alone. Parts and splits that have none of them are dropped. */
export function statedParts({ stated, keys }: Pick<IndexContext, 'stated' | 'keys'>): StatedSplits | undefined {
  if (!stated) return undefined
  const wanted = new Set(keys)
  const kept = new Map<string, StatedPart[]>()
  for (const [split, parts] of stated) {
    for (const part of parts) {
      const own = part.keys.filter((key) => wanted.has(key))
      if (own.length > 0) appendTo(kept, split, { ...part, keys: own })
    }
  }
  return kept
}

/** Sorts the claimed files into splits by their paths, keeping their order. */
export function groupBySplit(context: Pick<IndexContext, 'root' | 'keys' | 'stated' | 'warn'>): Map<string, string[]> {
  const { root, keys, warn } = context
  const stated = statedParts(context)
  if (stated) return new Map([...stated].map(([split, parts]) => [split, keysOf(parts)]))
  const splits = splitsOfKeys(keys)
  const named = splits.some(Boolean)
  const groups = new Map<string, string[]>()
  keys.forEach((key, at) => {
    if (splits[at] || !named) appendTo(groups, splits[at] ?? DEFAULT_SPLIT, key)
  })
  const strays = named ? keys.filter((_, at) => !splits[at]) : []
  if (strays.length > 0) {
    checkTrainingKept(root, [...groups.keys()], strays, [
      offerFiles(root, `${listOf(strays, 3)} as train`, [[DEFAULT_SPLIT, strays], ...groups], keys),
      offerFiles(root, `Only ${listOf([...groups.keys()])}`, groups, keys),
    ])
    warn(
      `Left out ${plural(strays.length, 'file')} with no split in the name, where others have one: ${listOf(strays)}.`,
    )
  }
  return new Map(inSplitOrder(groups))
}

/** Each split's files, which are its shards. */
export function filesBySplit(context: IndexContext): Map<string, DataFile[]> {
  const groups = [...groupBySplit(context)]
  for (const [, keys] of groups) checkShards(keys, context)
  return new Map(groups.map(([split, keys]) => [split, keys.map(context.file)]))
}

/** The `files` of a format's result. */
export function keysBySplit(groups: Map<string, readonly DataFile[]>): Record<string, string[]> {
  return Object.fromEntries([...groups].map(([split, files]) => [split, files.map(({ key }) => key)]))
}
