import type { DatasetConfig } from '../../dataset/options.js'
import { formatCount, listOf } from '../../errors/wording.js'
import { LIMITS, limitError } from '../../storage/limits.js'
import { pinnedClasses, resolveClasses } from '../classes.js'
import type { IndexContext } from '../format.js'
import { invalidSetting } from '../table/plan.js'

/** The names of class ids, as one file gives them. */
export type Categories = Map<number, string>

/** Stands for the label of a malformed entry, which is never delivered. */
export const NO_LABEL = -(2 ** 31)

/** Roboflow names a supercategory as one of its classes, and ImageNet has two cranes. */
export function withDistinctNames(categories: Categories): Categories {
  const last = new Map([...categories].map(([id, name]) => [name, id]))
  return new Map([...categories].map(([id, name]) => [id, last.get(name) === id ? name : `${name} (${id})`]))
}

/** The name of each label: the config's, or else those of the ids. */
export function namesOf(categories: Categories, file: string, pinned: DatasetConfig['classes']): string[] {
  if (pinned) return pinnedClasses(pinned).names
  const highest = [...categories.keys()].reduce((most, id) => Math.max(most, id), -1)
  if (highest > LIMITS.label) {
    const cause = `it has the class id ${highest}, and the limit is ${formatCount(LIMITS.label)}`
    throw limitError(file, cause, 'List the class names in "dataset.classes" to number them anew.')
  }
  return Array.from({ length: highest + 1 }, (_, id) => categories.get(id) ?? `(${id})`)
}

/** Turns ids into the labels that `dataset.classes` gives their names, in place. Undefined if that changes none. */
export function relabel(
  labels: Int32Array,
  categories: Categories,
  file: string,
  { options, warn }: IndexContext,
): Map<string, number> | undefined {
  const ids = new Set<number>()
  // Spares the set most of a million additions.
  const recent = new Int32Array(1024).fill(NO_LABEL)
  for (let at = 0; at < labels.length; at++) {
    const id = labels[at]
    if (recent[id & 1023] !== id) ids.add((recent[id & 1023] = id))
  }
  const used = [...ids].filter((id) => id !== NO_LABEL).sort((a, b) => a - b)
  const unknown = categories.size > 0 ? used.filter((id) => !categories.has(id)) : []
  const cause = `class ids that ${file} does not name: ${listOf(unknown.map(String))}`
  if (unknown.length > 0) warn(`Some objects have ${cause}. Health lists them.`)
  if (!options.classes) return undefined
  const named = used.filter((id) => categories.has(id))
  const map = resolveClasses(
    named.map((id) => categories.get(id)!),
    options.classes,
    warn,
  )
  const changed = new Map(named.map((id) => [id, map.labels.get(categories.get(id)!)!]))
  if (named.every((id) => changed.get(id) === id)) return undefined
  if (unknown.length > 0)
    throw invalidSetting('classes', `numbers the classes anew, and there are ${cause}.\nName them, or remove it.`)
  labels.forEach((id, at) => (labels[at] = changed.get(id)!))
  return new Map([...changed].map(([id, label]) => [String(id), label]))
}
