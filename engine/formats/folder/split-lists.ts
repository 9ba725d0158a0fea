import { listOf, plural } from '../../errors/wording.js'
import { leftOut } from '../../storage/listing/walk.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import { decodeText } from '../../storage/text.js'
import type { IndexContext } from '../format.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder } from '../splits.js'
import { invalidSetting } from '../table/plan.js'
import { folderOf, inside, withoutExtension } from './tree.js'

/** Each end of each path, with its extension and without, and the positions of the files that have it. */
function byEnds(keys: readonly string[]): Map<string, number[]> {
  const ends = new Map<string, number[]>()
  keys.forEach((key, position) => {
    let start = 0
    do {
      appendTo(ends, key.slice(start), position)
      appendTo(ends, withoutExtension(key.slice(start)), position)
    } while ((start = key.indexOf('/', start) + 1) > 0)
  })
  return ends
}

/** The ways to take a name from a line. What follows it, such as a class number, is not read. */
function namesIn(line: string): string[] {
  const text = line.normalize().replaceAll('\\', '/')
  const names = /[\s,;"]/.test(text)
    ? [
        text,
        /^"([^"]*)"/.exec(text)?.[1] ?? text.split(/[\t,;]/)[0].trim(),
        text.replace(/ -?\d+$/, ''),
        text.split(/\s/)[0],
      ]
    : [text]
  return names.map((name) => name.replace(/^(\.*\/)+/, ''))
}

/** The positions of the files that a line of a list in `folder` may mean. */
function finderOf(keys: readonly string[]): (line: string, folder: string) => number[] {
  const plain = keys.map((key) => key.normalize())
  const whole = new Map(plain.map((key, position) => [key, position]))
  let ends: Map<string, number[]> | undefined
  return (line, folder) => {
    const names = namesIn(line)
    const known = names.find((name) => whole.has(name))
    if (known !== undefined) return [whole.get(known)!]
    const ending = (name: string): number[] => (ends ??= byEnds(plain)).get(name) ?? []
    const exactly = (name: string): number[] =>
      ending(name).filter((position) => plain[position] === name || withoutExtension(plain[position]) === name)
    for (const name of names) {
      const found = [exactly(name), exactly(inside(folder, name)), ending(name)].find(({ length }) => length > 0)
      if (found) return found
    }
    // A list may have been written from a folder above the root.
    const tails = names.flatMap((name) => name.split('/').map((_, at, parts) => parts.slice(at).join('/')))
    return tails.map(exactly).find(({ length }) => length > 0) ?? []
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
      const found = find(line, folderOf(list))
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
