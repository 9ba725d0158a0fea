import { listOf, plural } from '../../errors/wording.js'
import { questionError, type Offer } from '../question.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder } from '../splits.js'
import { entriesOf, filesOffer, type Splits, type Survey } from './doubt.js'
import { splitsIn, splitsOffer } from './find-splits.js'
import { MEDIA_FOLDER, mentionIn } from './names.js'
import { filesOf, filledSubtrees, inside, nameOf, withoutExtension, type Tree } from './tree.js'

/** Files of train that say they are another split's, and the globs that find them there. */
interface HeldOut {
  keys: string[]
  globs: Map<string, string[]>
}

/** Stricter than for a folder, since among many random names some hold "val" or "dev". */
const WORD_IN_FILE = /(^|[-_. ])(train(?:ing)?|valid(?:ation)?|val|test(?:ing)?|dev|eval)(?=$|[-_. ]|\d+(?:$|[-_. ]))/i

function add({ keys, globs }: HeldOut, split: string, glob: string, key: string): void {
  keys.push(key)
  if (!globs.get(split)?.includes(glob)) appendTo(globs, split, glob)
}

/** Such as `cat/test/`. */
function inFolders({ folders }: Tree, { keys }: Survey): HeldOut {
  const held: HeldOut = { keys: [], globs: new Map() }
  for (const [folder, files] of folders) {
    const names = folder.split('/')
    const at = names.findIndex(
      (name, depth) => depth > 0 && mentionIn(name)?.plain && mentionIn(name)?.split !== DEFAULT_SPLIT,
    )
    if (at < 0) continue
    for (const file of files) add(held, mentionIn(names[at])!.split, '*/'.repeat(at) + names[at], keys[file])
  }
  return held
}

/** Such as `test_0.png`, or `cat_test_0.png` beside `cat_1.png`. A `test_tube_0.png` has no such neighbour. */
function inNames(tree: Tree, { keys }: Survey): HeldOut {
  const held: HeldOut = { keys: [], globs: new Map() }
  const own = filesOf(tree).map((position) => keys[position])
  const wordIn = (key: string): RegExpExecArray | null => WORD_IN_FILE.exec(withoutExtension(nameOf(key)))
  const splitIn = (key: string): string => mentionIn(wordIn(key)?.[2] ?? DEFAULT_SPLIT)!.split
  const named = new Set(own.filter((key) => wordIn(key) && splitIn(key) !== DEFAULT_SPLIT))
  // Where all are of one split, nothing is mixed.
  if (named.size === 0 || (named.size === own.length && new Set(own.map(splitIn)).size === 1)) return held
  const familyOf = (key: string): string =>
    withoutExtension(nameOf(key))
      .replace(WORD_IN_FILE, '')
      .replace(/[-_. \d]/g, '')
  const splitsByFamily = new Map<string, Set<string>>()
  for (const key of own) {
    const family = familyOf(key)
    splitsByFamily.set(
      family,
      (splitsByFamily.get(family) ?? new Set<string>()).add(named.has(key) ? splitIn(key) : DEFAULT_SPLIT),
    )
  }
  for (const key of named) {
    const { 0: word, 2: bare, index, input } = wordIn(key)!
    const isClassName = key.slice(tree.base.length, -nameOf(key).length).toLowerCase().includes(bare.toLowerCase())
    const numbered = /\d/.test(input) && mentionIn(input)?.plain
    if (isClassName || input === bare || !(numbered || splitsByFamily.get(familyOf(key))!.size > 1)) continue
    const next = nameOf(key)[index + word.length].replace(/\d/, '[0-9]')
    add(held, splitIn(key), `**/${index > 0 ? '*' : ''}${word}${next}*`, key)
  }
  return held
}

function apartOffers({ globs }: HeldOut, splits: Splits, survey: Survey): Offer[] {
  const tree = splits.get(DEFAULT_SPLIT)!
  const { base } = tree
  const entries = new Map([...splits].map(([split, own]) => [split, entriesOf(split, own, survey)]))
  const mixed = filesOffer(survey, 'They are all for training', structuredClone(entries))
  for (const [split, own] of globs) {
    for (const glob of own) {
      appendTo(entries, split, inside(base, glob))
      appendTo(entries, DEFAULT_SPLIT, `!${inside(base, glob)}`)
    }
  }
  const title = `Keep ${listOf([...globs.keys()])} out of train`
  // As in `images/train` and `images/test`, beside `masks/train` and `masks/test`.
  const ofInputs = [...filledSubtrees(tree)]
    .filter(([name]) => splits.size === 1 && MEDIA_FOLDER.test(name))
    .flatMap(([name, inner]) => splitsOffer(survey, `The splits in "${name}"`, inner, [...splitsIn(inner)]))
  if (mixed.length > 0)
    return [...(ofInputs.length > 0 ? ofInputs : filesOffer(survey, title, inSplitOrder(entries))), ...mixed]
  const byPattern = ['{label}/{split}/**', '{label}/{split}_*'].map((pattern) => inside(base, pattern))
  return [
    ...byPattern.map((labels) => ({ title, dataset: { labels } })),
    { title: 'They are all for training', dataset: { labels: 'folders' } },
  ]
}

/** Stops where files that are named as another split's would be trained on. */
export function checkHeldOut(splits: Splits, survey: Survey): void {
  const { root, stated, choice, origin, options } = survey
  const tree = splits.get(DEFAULT_SPLIT)
  if (!tree || stated || choice.made || options.splitLists || (origin !== 'folder' && options.labels)) return
  for (const find of [inFolders, inNames]) {
    const held = find(tree, survey)
    if (held.keys.length === 0) continue
    const cause = `${plural(held.keys.length, 'file')} named as another split's would be mixed into train: ${listOf(held.keys, 3)}`
    const fix = `Give each split its files in "dataset.files". To mix them, ${choice.how}.`
    throw questionError(root, cause, apartOffers(held, splits, survey), fix)
  }
}
