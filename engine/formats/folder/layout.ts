import { listOf, plural } from '../../errors/wording.js'
import { ambiguousError } from '../../storage/data-errors.js'
import { resolveClasses } from '../classes.js'
import type { IndexContext } from '../format.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { leftOut } from '../../storage/listing/walk.js'
import { appendTo, checkTrainingKept, DEFAULT_SPLIT, inSplitOrder, splitInName, splitNamed } from '../splits.js'

export interface LayoutContext extends Pick<IndexContext, 'root' | 'options' | 'warn'> {
  /** The path or setting by which a user says that the files are all wanted, and whether it was given. */
  choice: { how: string; made: boolean }
}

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
/** Names of folders whose files pair with each other, such as `train_images` and `train_masks`. */
const INPUT_FOLDER = /(^|[-_ ])(images?|imgs?|jpegimages|audios?|wavs?|clips|data)(tr)?$/i
const MASK_FOLDER = /(^|[-_ ])(masks?|labels?|annotations?|segmentation\w*|trimaps?|gt|ground_?truth)(tr)?$/i
const SPLIT_LIKE = /^(unlabell?ed|hold_?out|held_?out|extra|pred(ict(ions?)?)?|inference|submission|samples?|images?)$/i
const PIN_CLASSES = 'list the classes in "dataset.classes"'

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

function pinnedNames({ options: { classes = [] } }: LayoutContext): string[] {
  return Array.isArray(classes) ? classes : Object.keys(classes)
}

/** Stops at a folder that may not be a class, unless the config says that it is. */
function doubtClass(name: string, context: LayoutContext, cause: string, fix: string): void {
  if (!pinnedNames(context).includes(name))
    throw ambiguousError(context.root, cause, `${fix} Or, if "${name}" is a class, ${PIN_CLASSES}.`)
}

/** `leaveLoose` is given each tree whose own files belong to no class. */
function findSplits(tree: Tree, context: LayoutContext, leaveLoose: (tree: Tree) => void): Map<string, Tree> {
  const { root, options, warn } = context
  const tops = filledSubtrees(tree)
  const names = [...tops.keys()]
  const splits = splitFolders(names, (name) => hasInnerFiles(tops.get(name)!))
  if (splits.size > 0) {
    leaveLoose(tree)
    const others = names.filter((name) => !splits.has(name))
    checkTrainingKept(
      root,
      [...splits.values()].map((split) => splitNamed(split) ?? split),
      others,
    )
    leftOut(others, 'folder that is not a split', 'folders that are not splits').forEach(warn)
    const trees = new Map(inSplitOrder([...splits].map(([name, split]) => [split, tops.get(name)!])))
    return unwrapSplits(trees, context)
  }
  if (names.length === 1 && !tree.get('')?.length) {
    const only = tops.get(names[0])!
    const inner = [...filledSubtrees(only).keys()]
    if (inner.length > 0 && inner.every(splitNamed)) return findSplits(only, context, leaveLoose)
    if (inner.length > 1 && (options.fields?.includes('label') ?? true)) {
      const cause = `"${names[0]}" would be the only class, though it holds folders (${listOf(inner, 3)})`
      doubtClass(names[0], context, cause, 'If those are the classes, open it instead.')
    }
  }
  const doubtful = names.find(splitNamed)
  // A train is a thing too, and a class in CIFAR-100, VOC and COCO.
  const isVehicle =
    doubtful?.toLowerCase() === 'train' &&
    !names.some((name) => name !== doubtful && (splitInName(name) ?? SPLIT_LIKE.test(name)))
  if (doubtful && !isVehicle) {
    const cause = `"${doubtful}" is named like a split, but lies beside ${listOf(
      names.filter((name) => name !== doubtful),
      3,
    )}`
    doubtClass(doubtful, context, cause, 'Open the folders that you want by their own path or a pattern.')
  } else if (doubtful && !pinnedNames(context).includes(doubtful)) {
    warn(`"${doubtful}" is read as a class, like the folders beside it. If it is a split, open it instead.`)
  }
  return new Map([[DEFAULT_SPLIT, tree]])
}

/** Looks through a split's only folder where it is no class: unzipping leaves `train/train/`, and many have `val/images/`. */
function unwrapSplits(splits: Map<string, Tree>, context: LayoutContext): Map<string, Tree> {
  const knownClasses = new Set([
    ...pinnedNames(context),
    ...[...splits.values()].map(filledSubtrees).flatMap((tops) => (tops.size > 1 ? [...tops.keys()] : [])),
  ])
  const unwrap = (split: string, tree: Tree): Tree => {
    const tops = filledSubtrees(tree)
    if (tops.size !== 1 || tree.get('')?.length) return tree
    const [[name, inner]] = tops
    if (knownClasses.has(name) || !(MEDIA_FOLDER.test(name) || splitInName(name)?.split === split)) return tree
    context.warn(
      `"${name}" holds all of split "${split}", so it is not read as a class. If it is one, set "dataset.classes".`,
    )
    return unwrap(split, inner)
  }
  return new Map([...splits].map(([split, tree]) => [split, unwrap(split, tree)]))
}

/** Two common layouts pass for class folders, and would load with labels or splits that mean nothing. */
function checkClasses(classes: [string, Tree][], context: LayoutContext): void {
  const [inputs, masks] = [INPUT_FOLDER, MASK_FOLDER].map((pattern) =>
    classes.find(([name, tree]) => pattern.test(name) && hasFiles(tree)),
  )
  if (inputs && masks) {
    const fix = `To pair their files, add a metadata.csv with the columns file_name and mask_file_name, or open "${inputs[0]}" alone.`
    doubtClass(masks[0], context, `"${inputs[0]}" and "${masks[0]}" look like pairs of files, not classes`, fix)
  }
  const divided = classes.find(([, tree]) => [...filledSubtrees(tree).keys()].filter(splitNamed).length > 1)
  if (divided && !context.choice.made) {
    throw ambiguousError(
      context.root,
      `class "${divided[0]}" has folders named like splits, whose files would be mixed in one split`,
      `Put the split folders above the class folders, or take one split with a pattern such as '*/train'. To mix them, ${context.choice.how}.`,
    )
  }
}

function warnOfGaps(classesBySplit: Map<string, Map<string, Tree>>, warn: IndexContext['warn']): void {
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
export function layOut(keys: readonly string[], folders: readonly string[], context: LayoutContext): Layout {
  const { root, options, warn } = context
  const pinned = options.classes
  const tree: Tree = new Map(folders.map((folder) => [folder, []]))
  keys.forEach((key, position) => appendTo(tree, folderOf(key), position))
  const leaveLoose = (parent: Tree): void => {
    const loose = parent.get('')?.map((position) => keys[position]) ?? []
    if (!pinned && loose.length > filesOf(parent).length / 2) {
      const cause = `most of its files lie beside its folders and would be left out, such as ${listOf(loose, 3)}`
      throw ambiguousError(
        root,
        cause,
        `To read those, open a pattern such as '*.jpg'. To read the folders, ${PIN_CLASSES}.`,
      )
    }
    leftOut(loose, 'file that is in no class folder', 'files that are in no class folder').forEach(warn)
  }
  const splitTrees = findSplits(tree, context, leaveLoose)
  const classesBySplit = new Map<string, Map<string, Tree>>()
  for (const [split, splitTree] of splitTrees) {
    if (!hasInnerFiles(splitTree)) continue
    leaveLoose(splitTree)
    classesBySplit.set(split, new Map([...subtrees(splitTree)].filter(([, inner]) => !pinned || hasFiles(inner))))
  }
  warnOfGaps(classesBySplit, warn)
  checkClasses(
    [...classesBySplit.values()].flatMap((classes) => [...classes]),
    context,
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
