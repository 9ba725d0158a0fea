import { listOf, plural } from '../../errors/wording.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { leftOut } from '../../storage/listing/walk.js'
import { checkCase, checkSpellings, resolveClasses } from '../classes.js'
import { questionError } from '../question.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder, splitNamed } from '../splits.js'
import { checkClasses } from './class-doubts.js'
import { filesOffer, NO_LABELS, SAY_WHAT_IT_IS, type LayoutContext, type Splits, type Survey } from './doubt.js'
import { findSplits } from './find-splits.js'
import { checkHeldOut } from './held-out.js'
import { compilePattern, nameOffers, unmatchedError } from './label-pattern.js'
import { checkNamedMasks } from './named-masks.js'
import { countFiles, filesOf, folderOf, hasInnerFiles, inside, looseFiles, subtrees, type Tree } from './tree.js'

export interface SplitLayout {
  folder: string
  /** Each sample's position in the list of keys. */
  positions: number[]
  /** Absent where the samples have none. */
  labels?: number[]
}

export interface Layout {
  splits: Map<string, SplitLayout>
  classes: string[]
}

/** A split before its classes are numbered. */
interface NamedSplit extends Omit<SplitLayout, 'labels'> {
  /** Each sample's class. */
  names?: string[]
  /** Classes that keep a label though they have no samples. */
  empty?: string[]
}

function leaveLoose(tree: Tree, survey: Survey): void {
  const { root, keys, options, warn } = survey
  const loose = looseFiles(tree).map((position) => keys[position])
  if (!options.classes && options.labels !== 'folders' && loose.length > countFiles(tree) / 2) {
    const globs = [...new Set(loose.map((key) => inside(tree.base, `*${key.slice(key.lastIndexOf('.'))}`)))]
    const offers = [
      ...filesOffer(survey, 'Only the files beside the folders', [[DEFAULT_SPLIT, globs]], 'none'),
      { title: 'Only the folders', dataset: { labels: 'folders' } },
      ...filesOffer(survey, 'All the files, with no labels', [[DEFAULT_SPLIT, [tree.base || '.']]], 'none'),
    ]
    const cause = `most of its files lie beside its folders and would be left out, such as ${listOf(loose, 3)}`
    throw questionError(root, cause, offers, SAY_WHAT_IT_IS)
  }
  leftOut(loose, 'file that is in no class folder', 'files that are in no class folder').forEach(warn)
}

function unlabelled(tree: Tree): NamedSplit {
  return { folder: tree.base, positions: filesOf(tree) }
}

/** A `train` of `cat.1.jpg` and `dog.1.jpg` would open with no labels. */
function checkNamesAreNoLabels(splits: Splits, { root, keys, options }: Survey): void {
  const tree = splits.get(DEFAULT_SPLIT)
  if (!tree || hasInnerFiles(tree) || (options.labels ?? options.fields ?? options.media)) return
  const offers = nameOffers(filesOf(tree).map((position) => keys[position]))
  if (offers.length === 0) return
  const cause = `train has no class folders, but names such as ${keys[filesOf(tree)[0]]} may give the classes`
  throw questionError(root, cause, [...offers, NO_LABELS], 'Set "dataset.labels".')
}

function byFolders(splits: Splits, survey: Survey): [string, NamedSplit][] {
  for (const tree of splits.values()) if (hasInnerFiles(tree)) leaveLoose(tree, survey)
  const classOf = (name: string): string => (survey.stated ? name.replace(/\.zip$/i, '') : name)
  checkClasses(splits, survey)
  checkNamesAreNoLabels(splits, survey)
  return [...splits].map(([split, tree]) => {
    if (!hasInnerFiles(tree)) return [split, unlabelled(tree)]
    const classes = [...subtrees(tree)].map(([name, inner]) => ({ name: classOf(name), files: filesOf(inner) }))
    const empty = classes.filter(({ files }) => files.length === 0 && !survey.options.classes).map(({ name }) => name)
    const names = classes.flatMap(({ name, files }) => new Array<string>(files.length).fill(name))
    return [split, { folder: tree.base, positions: classes.flatMap(({ files }) => files), names, empty }]
  })
}

/** A split in which no file matches has no label, as a competition's test files have none. */
function byPattern(pattern: string, splits: Splits, { keys }: Survey): [string, NamedSplit][] {
  const match = compilePattern(pattern)
  const named = new Map<string, NamedSplit>()
  for (const [split, tree] of splits) {
    const positions = filesOf(tree)
    const found = positions.map((position) => match(keys[position]))
    const unmatched = positions.filter((_, at) => !found[at]).map((position) => keys[position])
    const mayLack = named.size > 0 && unmatched.length === positions.length
    if (mayLack) named.set(split, unlabelled(tree))
    else if (unmatched.length > 0) throw unmatchedError(pattern, unmatched)
    found.forEach((file, at) => {
      if (!file) return
      const own = file.split === undefined ? split : (splitNamed(file.split) ?? file.split)
      if (!named.has(own)) named.set(own, { folder: tree.base, positions: [], names: [] })
      named.get(own)!.positions.push(positions[at])
      named.get(own)!.names!.push(file.label)
    })
  }
  return inSplitOrder(named)
}

function warnOfGaps(splits: [string, NamedSplit][], all: string[], { warn }: Survey): void {
  for (const [split, { names }] of splits) {
    const own = new Set([...new Set(names)].map((name) => name.normalize()))
    const absent = sortByCodePoint([...new Set(all.map((name) => name.normalize()))].filter((name) => !own.has(name)))
    if (absent.length === 0) continue
    warn(
      names
        ? `Split "${split}" has no samples of ${plural(absent.length, 'class', 'classes')}: ${listOf(absent)}. ` +
            'Each class keeps one label in all splits.'
        : `Split "${split}" has no class folders, so its samples have no label.`,
    )
  }
}

function nameSamples(tree: Tree, survey: Survey): [string, NamedSplit][] {
  const { labels = 'folders' } = survey.options
  if (labels.includes('{split}')) return byPattern(labels, new Map([[DEFAULT_SPLIT, tree]]), survey)
  const splits = findSplits(tree, survey, (above) => leaveLoose(above, survey))
  checkHeldOut(splits, survey)
  checkNamedMasks(splits, survey)
  if (labels === 'none') return [...splits].map(([split, own]) => [split, unlabelled(own)])
  return labels === 'folders' ? byFolders(splits, survey) : byPattern(labels, splits, survey)
}

/**
 * Reads splits and classes from the paths of media files, and orders them as torchvision's ImageFolder does.
 * `keys` must be in code point order within each folder. An empty class folder among `folders` keeps its label.
 */
export function layOut(keys: readonly string[], folders: readonly string[], context: LayoutContext): Layout {
  const survey = { ...context, keys }
  const tree: Tree = { base: '', folders: new Map(folders.map((folder) => [folder, []])) }
  keys.forEach((key, position) => appendTo(tree.folders, folderOf(key), position))
  const named = nameSamples(tree, survey)
  const bySplit = named.map(([, { names, empty = [] }]) => [...new Set(names), ...empty])
  const found = [...new Set(bySplit.flat())]
  checkCase(found, context)
  checkSpellings(bySplit, context)
  warnOfGaps(named, found, survey)
  const classMap = resolveClasses(found, context.options.classes, context.warn)
  const splits = named.map(([split, { folder, positions, names }]): [string, SplitLayout] => [
    split,
    { folder, positions, labels: names?.map((name) => classMap.labels.get(name)!) },
  ])
  return { splits: new Map(splits), classes: found.length > 0 ? classMap.names : [] }
}
