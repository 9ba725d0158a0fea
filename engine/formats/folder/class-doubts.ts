import { listOf } from '../../errors/wording.js'
import { questionError, type Offer } from '../question.js'
import { DEFAULT_SPLIT, splitNamed } from '../splits.js'
import {
  AS_CLASSES,
  deeperOffers,
  entriesOf,
  filesOffer,
  insideOffers,
  isSettled,
  NO_LABELS,
  SAY_WHAT_IT_IS,
  type Splits,
  type Survey,
} from './doubt.js'
import { EXTRA_FOLDER, FOLD_FOLDER, INPUT_FOLDER, MASK_FOLDER, MEDIA_FOLDER, mentionIn, SIDE_FOLDER } from './names.js'
import {
  countFiles,
  filesOf,
  filledSubtrees,
  hasInnerFiles,
  inside,
  looseFiles,
  nameOf,
  subtrees,
  withoutExtension,
  type Tree,
} from './tree.js'

interface Doubt {
  /** The folders that may be no classes. */
  names: string[]
  cause: string
  offers: Offer[]
}

/** The folders that would be classes and have samples, each as the first split has it. */
type Classes = Map<string, Tree>
type Rule = (classes: Classes, splits: Splits, survey: Survey) => Doubt | undefined

/** Among more classes than this, one named `clips` or `audio` is a class like the rest. */
const FEW_CLASSES = 4
const PLACEHOLDER = /unknown|un(label|sort|classif)|no[-_ ]?(label|class)|dummy|predict|^(all|none|misc|pred|0)$/i

function withoutOffers(names: string[], splits: Splits, survey: Survey): Offer[] {
  const entries = [...splits].map(([split, tree]) => {
    const unwanted = [...subtrees(tree)].filter(([name]) => names.includes(name)).map(([, { base }]) => `!${base}`)
    return [split, [...entriesOf(split, tree, survey), ...unwanted]] as const
  })
  return filesOffer(survey, `Leave out ${listOf(names, 3)}`, entries)
}

const loneClass: Rule = (classes, splits, survey) => {
  if (classes.size !== 1) return undefined
  const [[name, tree]] = classes
  const inner = [...filledSubtrees(tree).keys()]
  const offers = insideOffers(name, splits, survey)
  if (offers.length === 0 && inner.length > 0)
    offers.push(...deeperOffers(`The folders in "${name}" are the classes`, splits))
  if (offers.length === 0 || inner.length > 0) offers.push(NO_LABELS)
  const cause = `"${name}" would be the only class${inner.length > 0 ? `, though it holds folders (${listOf(inner, 3)})` : ''}`
  return { names: [name], cause, offers }
}

const pairs: Rule = (classes, splits, survey) => {
  const names = [...classes.keys()]
  const stems = (name: string): string =>
    filesOf(classes.get(name)!)
      .map((position) => withoutExtension(nameOf(survey.keys[position])))
      .join('/')
  const named = names.find((name) => INPUT_FOLDER.test(name))
  const masks = named && names.find((name) => MASK_FOLDER.test(name))
  // "mask" and "no_mask" are classes, whatever their files are named.
  const side = classes.size <= FEW_CLASSES ? names.find((name) => SIDE_FOLDER.test(name)) : undefined
  const twin = side && names.find((name) => !name.includes(side) && stems(name) === stems(side))
  const pair = masks
    ? [named, masks]
    : twin
      ? [side, twin].sort((a, b) => Number(MASK_FOLDER.test(a)) - Number(MASK_FOLDER.test(b)))
      : undefined
  if (!pair) return undefined
  const cause = `"${pair[0]}" and "${pair[1]}" look like pairs of files, not classes (a metadata.csv with the columns file_name and mask_file_name would pair them)`
  return { names: [pair[1]], cause, offers: insideOffers(pair[0], splits, survey) }
}

const folds: Rule = (classes, splits, survey) => {
  const names = [...classes.keys()].filter((name) => FOLD_FOLDER.test(name))
  if (names.length < 2 || names.length < classes.size / 2) return undefined
  const asSplits = names.map((name) => [name, [classes.get(name)!.base]] as const)
  const lastApart = [
    [DEFAULT_SPLIT, asSplits.slice(0, -1).flatMap(([, own]) => own)],
    ['val', asSplits.at(-1)![1]],
  ] as const
  const labelled = names.every((name) => hasInnerFiles(classes.get(name)!))
  const labels = labelled ? undefined : 'none'
  const offers = [
    ...(labelled ? deeperOffers('The folders inside them are the classes', splits) : [NO_LABELS]),
    ...(splits.size === 1 ? filesOffer(survey, `Validate on ${names.at(-1)}`, lastApart, labels) : []),
    ...(splits.size === 1 ? filesOffer(survey, 'Each is a split', asSplits, labels) : []),
  ]
  return { names, cause: `${listOf(names, 3)} look like folds or parts, not classes`, offers }
}

const layoutParts: Rule = (classes, splits, survey) => {
  const all = [...classes.keys()]
  const media = all.filter(
    (name) => MEDIA_FOLDER.test(name) && (all.length <= FEW_CLASSES || hasInnerFiles(classes.get(name)!)),
  )
  const extras = all.filter(
    (name) => EXTRA_FOLDER.test(name) && !all.some((other) => other !== name && other.includes(name)),
  )
  const names = [...media, ...extras]
  if (names.length === 0 || extras.length === all.length) return undefined
  const offers = [
    ...media.flatMap((name) => insideOffers(name, splits, survey)),
    ...(names.length < all.length ? withoutOffers(names, splits, survey) : []),
  ]
  return { names, cause: `"${names[0]}" looks like a part of the layout, not a class`, offers }
}

/** Such as `patient7/0/` and `patient7/1/`, or `cat/images/` and `cat/masks/`. */
const sameInside: Rule = (classes, splits, survey) => {
  const inner = [...classes.values()].map((tree) =>
    looseFiles(tree).length > 0 ? [] : [...filledSubtrees(tree).keys()],
  )
  const shared = inner.at(0)?.filter((name) => inner.every((own) => own.includes(name))) ?? []
  if (shared.length < 2 || inner.some(({ length }) => length > 2 * shared.length)) return undefined
  const only = shared
    .filter((name) => MEDIA_FOLDER.test(name))
    .flatMap((name) => {
      const entries = [...splits].map(([split, { base }]) => [split, [inside(base, `*/${name}`)]] as const)
      return survey.stated ? [] : filesOffer(survey, `Only "${name}" of each class`, entries)
    })
  const names = [...classes.keys()]
  const training = shared.find((name) => splitNamed(name) === DEFAULT_SPLIT)
  const entries = [...splits].map(
    ([split, tree]) =>
      [split, split === DEFAULT_SPLIT ? [inside(tree.base, `*/${training}`)] : entriesOf(split, tree, survey)] as const,
  )
  const others = training
    ? filesOffer(survey, `Train only on "${training}" of each class`, entries)
    : deeperOffers(`${listOf(shared, 3)} are the classes`, splits)
  const offers = only.length > 0 ? only : others
  return {
    names,
    cause: `${listOf(names, 3)} would be the classes, though each holds the same folders (${listOf(shared, 3)})`,
    offers,
  }
}

/** Many archives hold their data twice: `cat/` and `dog/`, beside `pets/cat/` and `pets/dog/`. */
const copyInside: Rule = (classes, splits, survey) => {
  const name = [...classes.keys()].find((outer) => {
    const inner = [...filledSubtrees(classes.get(outer)!).keys()]
    const repeated = inner.filter((each) => each !== outer && classes.has(each))
    return repeated.length > 1 && repeated.length > inner.length / 2
  })
  if (name === undefined) return undefined
  const offers = [...withoutOffers([name], splits, survey), ...insideOffers(name, splits, survey)]
  return { names: [name], cause: `"${name}" would be a class, though it holds the other classes again`, offers }
}

/** Such as `test/unknown/`, a folder that is there only because ImageFolder needs one. */
const placeholder: Rule = (_, splits, survey) => {
  const train = splits.get(DEFAULT_SPLIT)
  for (const [split, tree] of train ? splits : []) {
    const [name = '', ...others] = filledSubtrees(tree).keys()
    if (others.length > 0 || !PLACEHOLDER.test(name) || subtrees(train!).has(name)) continue
    const offers = insideOffers(name, splits, survey)
      .filter(({ dataset }) => (dataset.labels ?? 'none') === 'none')
      .map(({ dataset: { files } }) => ({ title: `"${name}" is no class`, dataset: { files } }))
    return { names: [name], cause: `"${name}" holds all of split "${split}", and is no class of train`, offers }
  }
  return undefined
}

/** Such as `train/test/`. At the top, they were weighed as splits. */
const splitsInSplit: Rule = (classes, splits, survey) => {
  const tree = splits.get(DEFAULT_SPLIT)
  if (!tree || !(tree.base || survey.stated)) return undefined
  const isHeldOut = (name: string): boolean =>
    mentionIn(name)?.plain === true && mentionIn(name)?.split !== DEFAULT_SPLIT
  const names = [...filledSubtrees(tree).keys()].filter(isHeldOut)
  if (names.length === 0) return undefined
  const offers = names.length < classes.size ? withoutOffers(names, splits, survey) : []
  return { names, cause: `"${names[0]}" is named like a split, but would be a class of train`, offers }
}

/** An empty folder keeps its label, as a class with no samples yet. One that holds other files may be no class. */
const otherFiles: Rule = (classes, splits, { listed = [], options }) => {
  const unfilled = [...splits.values()]
    .filter(hasInnerFiles)
    .flatMap((tree) => [...subtrees(tree)].filter(([name]) => !classes.has(name)))
  const holdsFiles = ({ base }: Tree): boolean =>
    listed.some((key) => key.startsWith(`${base}/`) && !/^(\.|thumbs\.db$|desktop\.ini$)/i.test(nameOf(key)))
  const names = options.classes ? [] : unfilled.filter(([, tree]) => holdsFiles(tree)).map(([name]) => name)
  if (names.length === 0) return undefined
  const offers = [{ title: `Leave out ${listOf(names, 3)}`, dataset: { classes: [...classes.keys()] } }]
  return { names, cause: `"${names[0]}" would take a label, though it holds only files of other kinds`, offers }
}

const RULES = [loneClass, copyInside, pairs, folds, layoutParts, sameInside, splitsInSplit, placeholder, otherFiles]

/** Stops at folders that may not be classes, unless the config says that they are. */
export function checkClasses(splits: Splits, survey: Survey): void {
  const classes: Classes = new Map()
  for (const tree of splits.values()) {
    for (const [name, inner] of subtrees(tree))
      if (!classes.has(name) && countFiles(inner) > 0) classes.set(name, inner)
  }
  for (const rule of RULES) {
    const doubt = rule(classes, splits, survey)
    if (!doubt || doubt.names.every((name) => isSettled(name, survey))) continue
    throw questionError(survey.root, doubt.cause, [...doubt.offers, AS_CLASSES], SAY_WHAT_IT_IS)
  }
}
