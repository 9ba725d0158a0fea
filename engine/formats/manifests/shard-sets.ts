import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import type { StatedPart } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { appendTo } from '../splits.js'
import { offerFiles } from '../offer-files.js'
import { unpackedName } from './leftovers.js'

/** Hugging Face may add a hash. */
const COUNTED = /^(.*?)(\d+)([-_]of[-_])(\d+)(?:-[0-9a-f]{16})?([^/]*)$/
/** A padded counter that ends a name. Spark's are not, and it skips empty parts. An npy file may be one sample. */
const NUMBERED = /^(.*?)(?<!\d)(\d{3,})(\.(?!npy)[a-z]+)$/i

interface Shard {
  key: string
  number: number
  total?: number
}

function shardSets(keys: readonly string[]): Shard[][] {
  const sets = new Map<string, Shard[]>()
  for (const key of keys) {
    const name = unpackedName(key)
    const counted = COUNTED.exec(name)
    const numbered = counted ? undefined : NUMBERED.exec(name)
    if (counted) appendTo(sets, `${counted[1]}#-of-#${counted[5]}`, { key, number: +counted[2], total: +counted[4] })
    else if (numbered)
      appendTo(sets, `${numbered[1]}${numbered[2].length}${numbered[3]}`, { key, number: +numbered[2] })
  }
  return [...sets.values()]
}

/** Each save that left a whole set of shards. */
function wholeSaves(set: Shard[]): string[][] {
  const saves = new Map<number, string[]>()
  for (const { key, total } of set) appendTo(saves, total!, key)
  return [...saves].filter(([total, keys]) => keys.length === total).map(([, keys]) => keys)
}

function shortfall(set: Shard[]): string | undefined {
  const [{ key, total }] = set
  if (total !== undefined) {
    return set.length < total ? `Only ${set.length} of the ${total} shards named like ${key} are` : undefined
  }
  const numbers = set.map(({ number }) => number).sort((a, b) => a - b)
  const gap = numbers.findIndex((number, at) => number !== numbers[0] + at)
  // Numbers that start higher, or that are mostly absent, name something else: a year, a patient, a first row.
  const counts = numbers[0] <= 1 && numbers.at(-1)! < 2 * numbers.length + 2
  return counts && gap > 0 ? `Number ${numbers[0] + gap} of the shards named like ${key} is not` : undefined
}

/**
 * Shards of two saves repeat rows, wherever they are not named one by one. Only a folder or a manifest must hold
 * a whole set, since a pattern is how a user takes part of one. `splits` gives the files of an offer.
 */
export function checkShardSets(
  root: string,
  { keys, origin }: Pick<StatedPart, 'keys' | 'origin'>,
  splits: () => Map<string, string[]>,
): void {
  const without = (title: string, dropped: string[]): Offer => {
    const kept = [...splits()].map(([split, own]) => [split, own.filter((key) => !dropped.includes(key))] as const)
    return offerFiles(root, title, kept, [...splits().values()].flat())
  }
  for (const set of origin === 'file' ? [] : shardSets(keys)) {
    const own = set.map(({ key }) => key)
    if (new Set(set.map(({ total }) => total)).size > 1 || new Set(set.map(({ number }) => number)).size < set.length) {
      const offers = wholeSaves(set).map((save) =>
        without(
          `Only ${listOf(save, 1)}`,
          own.filter((key) => !save.includes(key)),
        ),
      )
      const cause = `it mixes the shards of different saves, whose rows may repeat: ${listOf(own)}`
      throw questionError(root, cause, offers, 'Remove the outdated shards, or name the right ones in "dataset.files".')
    }
    const lack = origin === 'folder' && shortfall(set)
    if (!lack) continue
    const message = `${lack} in ${root}.\nFetch the rest, or name those that are here with a pattern.`
    throw new BatchscopeError('PATH_NOT_FOUND', message, {
      path: root,
      readings: [without('The shards that are here', [])],
    })
  }
}
