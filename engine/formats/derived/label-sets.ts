import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { DatasetConfig } from '../../dataset/options.js'
import type { RawValue } from '../../dataset/sample.js'
import { LIMITS } from '../../storage/limits.js'
import { Tensor } from '../../tensor/tensor.js'
import { pinnedClasses, resolveClasses, type ClassMap } from '../classes.js'
import type { IndexContext } from '../format.js'
import { castText } from '../table/cast.js'

/** A column with several labels a sample. */
export interface LabelSet extends ClassMap {
  field: string
  separator: string
}

/** The names in a list, or in text, which may be a list as pandas writes it: `['a', 'b']`. */
export function labelsIn(value: RawValue, separator: string): string[] {
  if (value === null) return []
  if (value instanceof Tensor) return value.toArray().map(String)
  if (Array.isArray(value)) return value.map(castText)
  const text = castText(value).trim()
  const listed = text.startsWith('[') && text.endsWith(']')
  const names = (listed ? text.slice(1, -1) : text).split(separator).map((name) => name.trim())
  return (listed ? names.map((name) => name.replace(/^['"]|['"]?,?$/g, '')) : names).filter(Boolean)
}

/** Finds a column's classes in all splits. Whole numbers are their own labels. */
export async function findLabelSet(
  field: string,
  separator: string,
  splits: DatasetDescription[],
  pinned: DatasetConfig['classes'],
  { report, warn }: IndexContext,
): Promise<LabelSet> {
  const found = new Set<string>()
  const selection = [field]
  for (const description of splits) {
    const reader = await openReader(description)
    try {
      for (let row = 0, total = description.length; row < total; row++) {
        if (row % 65_536 === 0) report({ label: `Finding the classes of "${field}"`, done: row, total })
        const read = reader.read(row, selection)
        for (const name of labelsIn((read instanceof Promise ? await read : read)[field], separator)) found.add(name)
      }
    } finally {
      reader.close?.()
    }
  }
  const numbers = [...found].map((name) => (/^(0|[1-9]\d*)$/.test(name) ? Number(name) : Infinity))
  const count = numbers.reduce((most, number) => Math.max(most, number + 1), 0)
  const given = pinned && pinnedClasses(pinned)
  const numbered = count <= (given?.names.length ?? LIMITS.label) && ![...found].some((name) => given?.labels.has(name))
  if (!numbered) return { field, separator, ...resolveClasses(found, pinned, warn) }
  const names = given?.names ?? Array.from({ length: count }, (_, label) => String(label))
  return { field, separator, names, labels: new Map([...found].map((name) => [name, Number(name)])) }
}
