import { listOf } from '../../errors/wording.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { leftOut } from '../../storage/listing/walk.js'
import type { StatedPart } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder, splitNamed, statedParts } from '../splits.js'
import { AS_CLASSES, filesOffer, pinnedNames, SAY_WHAT_IT_IS, type Splits, type Survey } from './doubt.js'
import { INPUT_FOLDER, MASK_FOLDER, MEDIA_FOLDER, mentionIn, SET_APART } from './names.js'
import { countFiles, filledSubtrees, folderOf, hasInnerFiles, inside, looseFiles, type Tree } from './tree.js'

/** Folders whose names differ only in their splits, as `seg_train` and `seg_test` do, by what they share. */
function familiesOf(names: readonly string[]): Map<string, string[]> {
  const families = new Map<string, string[]>()
  for (const name of names) {
    const mention = mentionIn(name)
    if (mention) appendTo(families, mention.rest.toLowerCase(), name)
  }
  return new Map([...families].filter(([, own]) => new Set(own.map(splitOf)).size > 1))
}

function splitOf(name: string): string {
  return mentionIn(name)!.split
}

/** The split that each top folder holds. Empty when the top folders are classes: "train" is one in CIFAR-100. */
export function splitFolders(names: readonly string[], hasClasses: (name: string) => boolean): Map<string, string> {
  const families = [...familiesOf(names).values()]
  const kin = new Set(families.length === 1 ? families[0] : [])
  const likely = names.filter(
    (name) => kin.has(name) || (mentionIn(name) && (mentionIn(name)!.plain || hasClasses(name))),
  )
  const distinct = (some: string[]): boolean => new Set(some.map(splitOf)).size === some.length
  const named = (some: string[]): Map<string, string> => new Map(some.map((name) => [name, splitOf(name)]))
  if (names.length > 1 && likely.length === names.length && distinct(likely)) return named(likely)
  const exact = names.filter(splitNamed)
  if (exact.length >= Math.min(2, names.length) || exact.some(hasClasses)) {
    return distinct(exact) ? named(exact) : new Map(exact.map((name) => [name, name]))
  }
  return named(distinct([...kin]) ? [...kin] : [])
}

/** The folders as splits of the given names, each of one folder or more. */
export function splitsOffer(survey: Survey, title: string, tree: Tree, splits: (readonly [string, string])[]): Offer[] {
  const entries = new Map<string, string[]>()
  for (const [name, split] of splits) appendTo(entries, split, inside(tree.base, name))
  return filesOffer(survey, title, inSplitOrder(entries))
}

/** Folders that hold splits lie beside others, which may be classes, masks or the training data. */
function checkOthers(tree: Tree, tops: Map<string, Tree>, splits: Map<string, string>, survey: Survey): void {
  const names = [...splits.keys()]
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
    const joined = names.map((name) => [name, splitOf(name)] as const)
    const offers = [
      ...splitsOffer(survey, 'They are one split', tree, joined),
      ...splitsOffer(survey, 'They are separate splits', tree, [...splits]),
    ]
    throw questionError(survey.root, `some of ${listOf(names)} differ only in case`, offers, SAY_WHAT_IT_IS)
  }
  const others = [...tops.keys()].filter((name) => !splits.has(name))
  const training = tops.get(names.find((name) => splitOf(name) === DEFAULT_SPLIT)!)
  const isAside = (name: string): boolean =>
    training !== undefined &&
    (SET_APART.test(name) ||
      (hasInnerFiles(training) && !mentionIn(name) && countFiles(tops.get(name)!) <= countFiles(training)))
  if (others.every(isAside)) return
  const own = (split: (name: string) => string): [string, string][] => [
    ...splits,
    ...others.map((name): [string, string] => [name, split(name)]),
  ]
  const offers = [
    ...(training
      ? []
      : splitsOffer(
          survey,
          `Train on ${listOf(others, 3)}`,
          tree,
          own(() => DEFAULT_SPLIT),
        )),
    ...splitsOffer(survey, `Leave out ${listOf(others, 3)}`, tree, [...splits]),
    ...splitsOffer(
      survey,
      'Every folder is a split',
      tree,
      own((name) => name),
    ),
    ...filesOffer(survey, AS_CLASSES.title, [[DEFAULT_SPLIT, [tree.base || '.']]], 'folders'),
  ]
  const cause = `it has ${listOf(names)}${training ? '' : ' but no "train" split'}, and ${listOf(others, 3)} would be left out`
  throw questionError(survey.root, cause, offers, SAY_WHAT_IT_IS)
}

/** Folders that would be classes are named like splits. */
function checkClassesAreNoSplits(tree: Tree, names: string[], survey: Survey): void {
  const families = familiesOf(names)
  const kin = new Set([...families.values()].flat())
  const apart = names.filter((name) => kin.has(name) || mentionIn(name)?.plain || SET_APART.test(name))
  const pinned = pinnedNames(survey)
  if (survey.options.labels === 'folders' || names.length < 2 || apart.every((name) => pinned.includes(name))) return
  if (names.every((name) => mentionIn(name)?.split === DEFAULT_SPLIT) && names.some((name) => MASK_FOLDER.test(name)))
    return
  // A train is a thing too, and a class in CIFAR-100, VOC and COCO.
  if (
    apart.length === 1 &&
    apart[0].toLowerCase() === 'train' &&
    !names.some((name) => MEDIA_FOLDER.test(name) || MASK_FOLDER.test(name))
  ) {
    return survey.warn(
      `"${apart[0]}" is read as a class, like the folders beside it. If it is a split, open it instead.`,
    )
  }
  const asSplit = (name: string): readonly [string, string] => [name, mentionIn(name)?.split ?? name]
  const ofFamilies = [...families.values()]
    .sort((a, b) => Number(INPUT_FOLDER.test(b[0])) - Number(INPUT_FOLDER.test(a[0])))
    .flatMap((own) => splitsOffer(survey, `Only ${listOf(own, 3)}`, tree, own.map(asSplit)))
  const word = /^(train|test|val)|(train|test|val)$/i
  const pattern = apart[0].replace(mentionIn(apart[0])?.rest || /$^/, '{label}').replace(word, '{split}')
  const byName = {
    title: 'Each name gives a class and a split',
    dataset: { labels: inside(tree.base, `${pattern}/**`) },
  }
  const isTraining = (name: string): boolean => !apart.includes(name) || asSplit(name)[1] === DEFAULT_SPLIT
  const rest = [tree.base || '.', ...apart.map((name) => `!${inside(tree.base, name)}`)]
  const held = apart.map((name): [string, string[]] => [asSplit(name)[1], [inside(tree.base, name)]])
  const offers = [
    ...(families.size > 1 &&
    !apart.some((name) => MASK_FOLDER.test(name)) &&
    /\{label.*\{split|\{split.*\{label/.test(pattern)
      ? [byName]
      : []),
    ...ofFamilies,
    ...(apart.some(isTraining)
      ? splitsOffer(
          survey,
          'Every folder is a split',
          tree,
          names.map((name) => [name, splitNamed(name) ?? name]),
        )
      : filesOffer(survey, `Keep ${listOf(apart, 3)} out of train`, [[DEFAULT_SPLIT, rest], ...held])),
    ...(apart.length === 1 && isTraining(apart[0])
      ? splitsOffer(survey, `Only ${apart[0]}`, tree, [asSplit(apart[0])])
      : []),
    AS_CLASSES,
  ]
  const others = names.filter((name) => name !== apart[0])
  const cause = `"${apart[0]}" is named like a split, but would be a class beside ${listOf(others, 3)}`
  throw questionError(survey.root, cause, offers, SAY_WHAT_IT_IS)
}

/** Looks through a split's only folder where it is no class: unzipping leaves `train/train/`, and many have `val/images/`. */
function unwrapSplits(splits: Splits, survey: Survey): Splits {
  const knownClasses = new Set([
    ...pinnedNames(survey),
    ...[...splits.values()].map(filledSubtrees).flatMap((tops) => (tops.size > 1 ? [...tops.keys()] : [])),
  ])
  const unwrap = (split: string, tree: Tree): Tree => {
    const tops = filledSubtrees(tree)
    if (tops.size !== 1 || looseFiles(tree).length > 0) return tree
    const [[name, inner]] = tops
    const repeats = mentionIn(name)?.split === split || `/${tree.base}`.endsWith(`/${name}`)
    if (knownClasses.has(name) || !(MEDIA_FOLDER.test(name) || repeats)) return tree
    survey.warn(
      `"${name}" holds all of split "${split}", so it is not read as a class. If it is one, set "dataset.classes".`,
    )
    return unwrap(split, inner)
  }
  return new Map([...splits].map(([split, tree]) => [split, unwrap(split, tree)]))
}

function commonFolder(folders: string[]): string {
  let common = folders[0]
  while (common && !folders.every((folder) => `${folder}/`.startsWith(`${common}/`))) common = folderOf(common)
  return common
}

/** Classes are the folders below each part. Parts that have none, such as `cat` and `dog`, are classes themselves. */
function statedTree(parts: readonly StatedPart[], positions: Map<string, number>): Tree {
  const common = commonFolder(parts.map(({ folder }) => folder))
  const flat = parts.every(({ folder, keys }) => keys.every((key) => folderOf(key) === folder))
  const folders = new Map<string, number[]>()
  for (const { folder, keys } of parts) {
    const base = flat ? common : folder
    for (const key of sortByCodePoint([...keys])) {
      appendTo(folders, folderOf(key).slice(base ? base.length + 1 : 0), positions.get(key)!)
    }
  }
  return { base: common, folders }
}

/** The folders of a tree that hold splits, each with its split. */
export function splitsIn(tree: Tree): Map<string, string> {
  const tops = filledSubtrees(tree)
  return splitFolders([...tops.keys()], (name) => hasInnerFiles(tops.get(name)!))
}

/** The folder that holds the splits, where others do nothing but wrap it. */
function wrappedSplits(tree: Tree): Tree | undefined {
  const [only, ...others] = filledSubtrees(tree).values()
  if (!only || others.length > 0 || looseFiles(tree).length > 0) return undefined
  return splitsIn(only).size > 0 ? only : wrappedSplits(only)
}

/** Each split's folders: as stated, or else as their names say. `leaveLoose` is given each tree above the splits. */
export function findSplits(tree: Tree, survey: Survey, leaveLoose: (tree: Tree) => void): Splits {
  const stated = statedParts(survey)
  if (stated) {
    const positions = new Map(survey.keys.map((key, position) => [key, position]))
    return unwrapSplits(new Map([...stated].map(([split, parts]) => [split, statedTree(parts, positions)])), survey)
  }
  const tops = filledSubtrees(tree)
  const names = [...tops.keys()]
  const pinned = pinnedNames(survey)
  const splits = splitsIn(tree)
  if (splits.size > 0 && !names.every((name) => pinned.includes(name) && !splitNamed(name))) {
    leaveLoose(tree)
    checkOthers(tree, tops, splits, survey)
    const others = names.filter((name) => !splits.has(name))
    leftOut(others, 'folder that is not a split', 'folders that are not splits').forEach(survey.warn)
    return unwrapSplits(new Map(inSplitOrder([...splits].map(([name, split]) => [split, tops.get(name)!]))), survey)
  }
  const wrapped = names.some((name) => pinned.includes(name)) ? undefined : wrappedSplits(tree)
  if (wrapped) return findSplits(wrapped, survey, leaveLoose)
  checkClassesAreNoSplits(tree, names, survey)
  return new Map([[DEFAULT_SPLIT, tree]])
}
