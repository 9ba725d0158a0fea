import type { IndexContext } from '../../format.js'
import { questionError } from '../../question.js'
import { withDistinctNames, type Categories } from '../classes.js'
import type { Skeleton } from '../fields.js'
import { numberOf } from '../objects.js'
import { idOf } from './entry.js'
import type { CocoFile } from './index-file.js'

export function categoriesOf({ categories }: CocoFile): Categories {
  return withDistinctNames(
    new Map(
      categories.map(({ id, name }) => [
        numberOf(id),
        (typeof name === 'string' ? name.trim() : idOf(name)?.toString()) || String(numberOf(id)),
      ]),
    ),
  )
}

/** The categories of all splits. Where they disagree on an id, only the names can join them. */
export function sharedCategories(files: CocoFile[], { root, options }: IndexContext): Categories {
  const all = files.flatMap((each) => [...categoriesOf(each)].map(([id, name]) => ({ id, name, key: each.file.key })))
  const [byId, byName] = [new Map<number, (typeof all)[0]>(), new Map<string, (typeof all)[0]>()]
  for (const category of options.classes ? [] : all) {
    const other = byId.get(category.id) ?? byName.get(category.name) ?? category
    if (other.id !== category.id || other.name !== category.name) {
      const [first, second] = [other, category].map(({ id, name, key }) => `"${name}" is ${id} in ${key}`)
      const classes = [...new Set(all.map(({ name }) => name))]
      const offer = { title: 'Match the classes by name, and number them from 0', dataset: { classes } }
      const cause = `its splits number the classes differently: ${first}, and ${second}`
      throw questionError(root, cause, [offer], 'Give each name its label in "dataset.classes".')
    }
    byId.set(category.id, other)
    byName.set(category.name, other)
  }
  return new Map(all.map(({ id, name }) => [id, name]))
}

const SIDES: [RegExp, string][] = [
  [/left/g, 'right'],
  [/(?<![a-z])l(?![a-z])/g, 'r'],
]

/** The points that change places in a mirror, where their names tell. */
function swapsOf(names: string[]): Skeleton['swaps'] {
  const plain = names.map((name) => name.replace(/([A-Za-z])(?=[A-Z][a-z])/g, '$1_').toLowerCase())
  const pairs = plain.flatMap((name, at): [number, number][] => {
    const twin = SIDES.map(([left, right]) => name.replace(left, right)).find((other) => other !== name)
    return twin === undefined ? [] : [[at, plain.indexOf(twin)]]
  })
  const matched = pairs.filter(([, twin]) => twin >= 0)
  const unpaired = plain.some((name, at) => /left|right/.test(name) && !matched.flat().includes(at))
  // Names that are only numbers say nothing of sides.
  const numbered = plain.length > 1 && plain.every((name) => /\d/.test(name))
  return unpaired || (numbered && matched.length === 0) ? undefined : matched
}

export function skeletonOf({ categories, keypoints: most }: CocoFile): Skeleton {
  const posed = categories.filter(({ keypoints }) => Array.isArray(keypoints) && keypoints.length > 0)
  const lists = posed.map(({ keypoints }) => (keypoints as unknown[]).map(String))
  const count = lists.reduce((longest, { length }) => Math.max(longest, length), most)
  const [names] = lists
  if (names?.length !== count || lists.some((other) => other.join() !== names.join())) return { count }
  const given = Array.isArray(posed[0].skeleton) ? (posed[0].skeleton as unknown[]) : []
  const pairs = given.flatMap((pair): [number, number][] =>
    Array.isArray(pair) ? [[numberOf(pair[0]), numberOf(pair[1])]] : [],
  )
  // COCO counts them from 1, and some tools from 0.
  const first = pairs.flat().includes(0) ? 0 : 1
  const skeleton = pairs
    .map(([from, to]): [number, number] => [from - first, to - first])
    .filter((pair) => pair.every((point) => point >= 0 && point < count))
  const swaps = swapsOf(names)
  return { count, names, skeleton, ...(swaps && { swaps }) }
}
