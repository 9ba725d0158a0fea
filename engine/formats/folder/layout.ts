import type { DatasetConfig } from '../../dataset/options.js'
import { listOf, plural } from '../../errors/wording.js'
import { resolveClasses } from '../classes.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { leftOut } from '../../storage/listing/walk.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder, splitInName, splitNamed } from '../splits.js'

type Warn = (message: string) => void

/** A folder's direct files, as positions in the list of keys, by the folder's path from some base. */
type Tree = Map<string, number[]>

export interface SplitLayout {
  folder: string
  /** Each sample's position in the list of keys. */
  positions: number[]
  /** Absent for a flat folder. */
  labels?: number[]
}

export interface Layout {
  splits: Map<string, SplitLayout>
  classes: string[]
}

/** Folder names that say what kind of file is inside, and not its class. */
const MEDIA_FOLDER = /^(images?|imgs?|jpegimages|audios?|wavs?|clips|data)$/i
const MASK_FOLDER = /^(masks?|labels?|annotations?|segmentations?|gt|ground_?truth)$/i

export function folderOf(key: string): string {
  return key.slice(0, Math.max(0, key.lastIndexOf('/')))
}

/** The trees under each folder at the top of `tree`, in code point order. */
function subtrees(tree: Tree): Map<string, Tree> {
  const groups = new Map<string, [string, number[]][]>()
  for (const [folder, files] of tree) {
    const [top] = folder.split('/', 1)
    if (top) appendTo(groups, top, [folder.slice(top.length + 1), files])
  }
  return new Map(sortByCodePoint([...groups.keys()]).map((name) => [name, new Map(groups.get(name))]))
}

function filesOf(tree: Tree): number[] {
  return sortByCodePoint([...tree.keys()]).flatMap((folder) => tree.get(folder)!)
}

function hasFiles(tree: Tree): boolean {
  return [...tree.values()].some((files) => files.length > 0)
}

function hasInnerFiles(tree: Tree): boolean {
  return [...tree].some(([folder, files]) => folder !== '' && files.length > 0)
}

function filledSubtrees(tree: Tree): Map<string, Tree> {
  return new Map([...subtrees(tree)].filter(([, subtree]) => hasFiles(subtree)))
}

/** The split that each top folder holds. Empty when the top folders are classes: "train" is one in CIFAR-100. */
export function splitFolders(names: readonly string[], hasClasses: (name: string) => boolean): Map<string, string> {
  const exact = names.filter(splitNamed)
  const mentioned = names.map((name) => splitInName(name)?.split)
  const allMention = names.length > 1 && new Set(mentioned.filter(Boolean)).size === names.length
  if (allMention) return new Map(names.map((name, at) => [name, mentioned[at]!]))
  if (exact.length < Math.min(2, names.length) && !exact.some(hasClasses)) return new Map()
  const distinct = new Set(exact.map(splitNamed)).size === exact.length
  return new Map(exact.map((name) => [name, distinct ? splitNamed(name)! : name]))
}

function findSplits(
  tree: Tree,
  pinned: DatasetConfig['classes'],
  warn: Warn,
  warnOfLoose: (tree: Tree) => void,
): Map<string, Tree> {
  const tops = filledSubtrees(tree)
  const names = [...tops.keys()]
  const splits = splitFolders(names, (name) => hasInnerFiles(tops.get(name)!))
  if (splits.size > 0) {
    warnOfLoose(tree)
    const others = names.filter((name) => !splits.has(name))
    leftOut(others, 'folder that is not a split', 'folders that are not splits').forEach(warn)
    const trees = new Map(inSplitOrder([...splits].map(([name, split]) => [split, tops.get(name)!])))
    return unwrapSplits(trees, pinned, warn)
  }
  if (names.length === 1 && !tree.get('')?.length) {
    const only = tops.get(names[0])!
    const inner = [...filledSubtrees(only).keys()]
    if (inner.length > 0 && inner.every(splitNamed)) return findSplits(only, pinned, warn, warnOfLoose)
    if (inner.length > 1)
      warn(`"${names[0]}" is the only class. If the folders in it are the classes, open it instead.`)
  }
  const doubtful = names.find(splitNamed)
  if (doubtful) warn(`"${doubtful}" is read as a class, like the folders beside it. If it is a split, open it instead.`)
  return new Map([[DEFAULT_SPLIT, tree]])
}

/** Looks through a split's only folder where it is no class: unzipping leaves `train/train/`, and many have `val/images/`. */
function unwrapSplits(splits: Map<string, Tree>, pinned: DatasetConfig['classes'], warn: Warn): Map<string, Tree> {
  const knownClasses = new Set([
    ...(Array.isArray(pinned) ? pinned : Object.keys(pinned ?? {})),
    ...[...splits.values()].map(filledSubtrees).flatMap((tops) => (tops.size > 1 ? [...tops.keys()] : [])),
  ])
  const unwrap = (split: string, tree: Tree): Tree => {
    const tops = filledSubtrees(tree)
    if (tops.size !== 1 || tree.get('')?.length) return tree
    const [[name, inner]] = tops
    if (knownClasses.has(name) || !(MEDIA_FOLDER.test(name) || splitInName(name)?.split === split)) return tree
    warn(`"${name}" holds all of split "${split}", so it is not read as a class. If it is one, set "dataset.classes".`)
    return unwrap(split, inner)
  }
  return new Map([...splits].map(([split, tree]) => [split, unwrap(split, tree)]))
}

/** Two common layouts pass for class folders, and would load with labels or splits that mean nothing. */
function warnOfFalseClasses(classes: [string, Tree][], warn: Warn): void {
  const [media, masks] = [MEDIA_FOLDER, MASK_FOLDER].map((pattern) =>
    classes.find(([name, tree]) => pattern.test(name) && hasFiles(tree)),
  )
  if (media && masks) {
    warn(
      `"${media[0]}" and "${masks[0]}" are read as classes, not as pairs. ` +
        'To pair their files, add a metadata.csv with the columns file_name and mask_file_name.',
    )
  }
  const divided = classes.find(([, tree]) => [...filledSubtrees(tree).keys()].filter(splitNamed).length > 1)
  if (divided) {
    warn(
      `Class "${divided[0]}" has folders named like splits, and their files are all read as one split. ` +
        'To keep them apart, put the split folders above the class folders.',
    )
  }
}

function warnOfGaps(classesBySplit: Map<string, Map<string, Tree>>, warn: Warn): void {
  const filled = new Map<string, Set<string>>()
  const all = new Set<string>()
  for (const [split, classes] of classesBySplit) {
    filled.set(split, new Set([...classes.keys()].filter((name) => hasFiles(classes.get(name)!))))
    for (const name of classes.keys()) all.add(name)
  }
  for (const [split, names] of filled) {
    const absent = sortByCodePoint([...all].filter((name) => !names.has(name)))
    if (absent.length === 0) continue
    warn(
      `Split "${split}" has no samples of ${plural(absent.length, 'class', 'classes')}: ${listOf(absent)}. ` +
        'Each class keeps one label in all splits.',
    )
  }
}

/**
 * Reads splits and classes from the paths of media files, and orders them as torchvision's ImageFolder does.
 * `keys` must be in code point order within each folder. An empty class folder among `folders` keeps its label.
 */
export function layOut(
  keys: readonly string[],
  folders: readonly string[],
  pinned: DatasetConfig['classes'],
  warn: Warn,
): Layout {
  const tree: Tree = new Map(folders.map((folder) => [folder, []]))
  keys.forEach((key, position) => appendTo(tree, folderOf(key), position))
  const warnOfLoose = (parent: Tree): void => {
    const loose = parent.get('')?.map((position) => keys[position]) ?? []
    leftOut(loose, 'file that is in no class folder', 'files that are in no class folder').forEach(warn)
  }
  const splitTrees = findSplits(tree, pinned, warn, warnOfLoose)
  const classesBySplit = new Map<string, Map<string, Tree>>()
  for (const [split, splitTree] of splitTrees) {
    if (!hasInnerFiles(splitTree)) continue
    warnOfLoose(splitTree)
    classesBySplit.set(split, new Map([...subtrees(splitTree)].filter(([, inner]) => !pinned || hasFiles(inner))))
  }
  warnOfGaps(classesBySplit, warn)
  warnOfFalseClasses(
    [...classesBySplit.values()].flatMap((classes) => [...classes]),
    warn,
  )
  const found = [...classesBySplit.values()].flatMap((classes) => [...classes.keys()])
  const classMap = resolveClasses(found, pinned, warn)
  const splits = new Map<string, SplitLayout>()
  for (const [split, splitTree] of splitTrees) {
    const classes = [...(classesBySplit.get(split) ?? [])].map(([name, inner]) => ({ name, files: filesOf(inner) }))
    const [below, [position]] = [...splitTree].find(([, files]) => files.length > 0)!
    const folder = folderOf(keys[position])
      .slice(0, -below.length || undefined)
      .replace(/\/$/, '')
    if (classes.length === 0) {
      if (found.length > 0) warn(`Split "${split}" has no class folders, so its samples have no label.`)
      splits.set(split, { folder, positions: filesOf(splitTree) })
    } else {
      splits.set(split, {
        folder,
        positions: classes.flatMap(({ files }) => files),
        labels: classes.flatMap(({ name, files }) => new Array<number>(files.length).fill(classMap.labels.get(name)!)),
      })
    }
  }
  return { splits, classes: found.length > 0 ? classMap.names : [] }
}
