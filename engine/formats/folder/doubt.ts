import type { DatasetConfig } from '../../dataset/options.js'
import type { IndexContext } from '../format.js'
import type { Offer } from '../question.js'
import { guessPattern } from './label-pattern.js'
import { filesOf, filledSubtrees, hasInnerFiles, inside, type Tree } from './tree.js'

export interface LayoutContext
  extends Pick<IndexContext, 'root' | 'options' | 'warn'>, Partial<Pick<IndexContext, 'origin' | 'stated' | 'listed'>> {
  /** The path or setting by which a user says that the files are all wanted, and whether it was given. */
  choice: { how: string; made: boolean }
}

/** The files in question. */
export interface Survey extends LayoutContext {
  keys: readonly string[]
}

export type Splits = ReadonlyMap<string, Tree>
type Files = NonNullable<DatasetConfig['files']>

export const SAY_WHAT_IT_IS =
  'Give each split its files in "dataset.files", and set "dataset.labels" or "dataset.classes".'

export function pinnedNames({ options: { classes = [] } }: LayoutContext): string[] {
  return Array.isArray(classes) ? classes : Object.keys(classes)
}

/** Whether the config says that a folder is a class, or wants no label. */
export function isSettled(name: string, survey: Survey): boolean {
  const { labels, fields = ['label'] } = survey.options
  return labels !== undefined || !fields.includes('label') || pinnedNames(survey).includes(name)
}

/** The entries of `dataset.files` that give a split as it is. */
export function entriesOf(split: string, { base }: Tree, { options }: Survey): string[] {
  return [options.files?.[split] ?? (base || '.')].flat()
}

/** No offer where `dataset.files` cannot reach the files: inside a tar file, or under a pattern. */
export function filesOffer(
  { origin, options }: Survey,
  title: string,
  entries: Iterable<readonly [string, readonly string[]]>,
  labels?: string,
): Offer[] {
  const files: Files = Object.fromEntries(
    [...entries].map(([split, own]) => [split, own.length > 1 ? [...own] : own[0]]),
  )
  const reaches = origin === 'folder' || (origin !== undefined && options.files !== undefined)
  return reaches && Object.keys(files).length > 0 ? [{ title, dataset: { files, ...(labels && { labels }) } }] : []
}

/** Reads each split from one folder of its own, where it has that folder. */
export function insideOffers(name: string, splits: Splits, survey: Survey): Offer[] {
  const inner = [...splits].map(([split, tree]) => ({ split, tree, own: filledSubtrees(tree).get(name) }))
  const entries = inner.map(({ split, tree, own }) => {
    const narrowed = (entry: string): string => (own && entry === (tree.base || '.') ? own.base : entry)
    return [split, entriesOf(split, tree, survey).map(narrowed)] as const
  })
  const trees = inner.flatMap(({ own }) => own ?? [])
  if (trees.length === 0 || !entries.some(([, own]) => trees.some(({ base }) => own.includes(base)))) return []
  if (trees.some(hasInnerFiles)) return filesOffer(survey, `The folders in "${name}" are the classes`, entries)
  const pattern = guessPattern(filesOf(trees[0]).map((position) => survey.keys[position]))
  return [
    ...filesOffer(survey, `Only "${name}", with no labels`, entries, 'none'),
    ...(pattern ? filesOffer(survey, `Only "${name}", labelled by file name`, entries, pattern) : []),
  ]
}

/** Takes the labels from the second level of folders, where every split's lie equally deep. */
export function deeperOffers(title: string, splits: Splits): Offer[] {
  const [{ base }] = splits.values()
  const above = base.replace(/[^/]+/g, '*')
  return [{ title, dataset: { labels: inside(above, '*/{label}/**') } }]
}

export const NO_LABELS: Offer = { title: 'All the files, with no labels', dataset: { labels: 'none' } }
export const AS_CLASSES: Offer = { title: 'Every folder is a class', dataset: { labels: 'folders' } }
