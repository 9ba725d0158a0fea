import { listOf, plural } from '../../errors/wording.js'
import { leftOut } from '../../storage/listing/walk.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import { decodeText } from '../../storage/text.js'
import type { IndexContext } from '../format.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder } from '../splits.js'
import { invalidSetting } from '../table/plan.js'
import { folderOf, inside, withoutExtension } from './tree.js'

/** The positions of the files that a name may mean: their path or any end of it, with or without the extension. */
function finderOf(keys: readonly string[]): (name: string, folder: string) => number[] {
  const plain = keys.map((key) => key.normalize())
  const byEnd = new Map<string, number[]>()
  plain.forEach((key, position) => {
    const stem = withoutExtension(key)
    let start = 0
    do appendTo(byEnd, stem.slice(start), position)
    while ((start = stem.indexOf('/', start) + 1) > 0)
  })
  const ending = (name: string): number[] =>
    byEnd
      .get(withoutExtension(name))
      ?.filter((position) => plain[position].endsWith(name))
      .concat(byEnd.get(name) ?? []) ??
    byEnd.get(name) ??
    []
  const exactly = (name: string): number[] =>
    ending(name).filter((position) => plain[position] === name || withoutExtension(plain[position]) === name)
  return (written, folder) => {
    const name = written
      .normalize()
      .replaceAll('\\', '/')
      .replace(/^(\.*\/)+/, '')
    // A list may have been written from a folder above the root.
    const tails = name.split('/').map((_, at, parts) => parts.slice(at).join('/'))
    const tries = [
      () => exactly(name),
      () => exactly(inside(folder, name)),
      () => ending(name),
      ...tails.slice(1).map((tail) => () => exactly(tail)),
    ]
    for (const attempt of tries) {
      const found = attempt()
      if (found.length > 0) return [...new Set(found)]
    }
    return []
  }
}

/** Divides the files of train by `dataset.splitLists`. Those in no list stay, unless train has a list too. */
async function divideByLists(
  keys: readonly string[],
  { root, options, warn }: IndexContext,
): Promise<Map<string, number[]>> {
  const lists = options.splitLists ?? {}
  const find = finderOf(keys)
  const splitOf = new Map<number, string>()
  for (const [split, list] of Object.entries(lists)) {
    const invalid = (problem: string): Error => invalidSetting(`splitLists.${split}`, `is ${list}, which ${problem}`)
    const bytes = await readWholeFile(joinLocation(root, list), root)
    const text = await decodeText(bytes).catch(() => Promise.reject(invalid('is not text.\nSave it as UTF-8.')))
    const lines = text
      .split(/[\r\n]+/)
      .map((line) => line.trim())
      .filter((line) => line && !line.startsWith('#'))
    const missing: string[] = []
    for (const line of lines) {
      // What follows the name, such as a class number, is not read.
      const names = new Set([
        line,
        /^"([^"]*)"/.exec(line)?.[1] ?? line.split(/[\t,;]/)[0].trim(),
        line.replace(/(\s+-?\d+)+$/, ''),
        line.split(/\s/)[0],
      ])
      const found = [...names].map((name) => find(name, folderOf(list))).find(({ length }) => length > 0) ?? []
      if (found.length > 1) {
        const files = listOf(
          found.map((position) => keys[position]),
          3,
        )
        throw invalid(
          `has "${line}", and that could be any of ${files}.\nNarrow "dataset.files" to the folder that it means.`,
        )
      }
      const earlier = splitOf.get(found[0])
      if (earlier !== undefined && earlier !== split) {
        throw invalid(`names ${keys[found[0]]}, as the list of "${earlier}" does.\nUse lists that share no file.`)
      }
      if (found.length === 0) missing.push(line)
      else splitOf.set(found[0], split)
    }
    if (missing.length === lines.length) throw invalid('names no file of train.\nGive a path or a name on each line.')
    if (missing.length > 0)
      warn(`${list} names ${plural(missing.length, 'file')} that the dataset lacks: ${listOf(missing, 3)}.`)
  }
  const divided = new Map<string, number[]>()
  const unlisted: string[] = []
  keys.forEach((key, position) => {
    const split = splitOf.get(position)
    if (split === undefined && Object.hasOwn(lists, DEFAULT_SPLIT)) unlisted.push(key)
    else appendTo(divided, split ?? DEFAULT_SPLIT, position)
  })
  leftOut(unlisted, 'file that is in no list', 'files that are in no list').forEach(warn)
  return divided
}

/** The splits, with train divided by the config's lists. `take` gives the part of a split at some positions. */
export async function withLists<Split>(
  splits: Map<string, Split>,
  context: IndexContext,
  keysOf: (split: Split) => string[],
  take: (split: Split, positions: number[]) => Split,
): Promise<Map<string, Split>> {
  const { splitLists } = context.options
  if (!splitLists) return splits
  const train = splits.get(DEFAULT_SPLIT)
  const others = [...splits].filter(([split]) => split !== DEFAULT_SPLIT)
  const taken = others.find(([split]) => Object.hasOwn(splitLists, split))?.[0]
  if (!train || taken !== undefined) {
    const cause = train ? `the dataset has a split "${taken}" already` : 'the dataset has none'
    throw invalidSetting(
      'splitLists',
      `divides the split "train", and ${cause}.\nPut the listed files in train with "dataset.files".`,
    )
  }
  const divided = [...(await divideByLists(keysOf(train), context))]
  return new Map(
    inSplitOrder([...divided.map(([split, positions]): [string, Split] => [split, take(train, positions)]), ...others]),
  )
}
