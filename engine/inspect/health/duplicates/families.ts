import { findNeighbours, forEachBucket } from './near-search.js'
import { HASH_TABLES } from './sketch.js'
import { areaAt, DIGEST_WORDS, readPositions, sketchAt, splitAt, type Survey } from '../survey/survey.js'

/**
 * The copies of one sample, as lists of positions. Those in a list are identical, and the lists look alike. The very
 * first is the one to keep: from an evaluation split if there is one, then the largest.
 */
export type Family = number[][]

/** Lower is more precious. */
function splitRank(name: string): number {
  if (/test/i.test(name)) return 0
  if (/val|dev/i.test(name)) return 1
  return /train/i.test(name) ? 3 : 2
}

/** Orders positions so that the best one to keep comes first. */
export function byPreference(survey: Survey): (a: number, b: number) => number {
  const ranks = new Map(survey.splits.map((split, at) => [split, splitRank(split.name) * survey.splits.length + at]))
  const area = (position: number): number => areaAt(survey, position)
  return (a, b) => ranks.get(splitAt(survey, a))! - ranks.get(splitAt(survey, b))! || area(b) - area(a) || a - b
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Item[][] {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups.values()]
}

function identicalSets(survey: Survey): number[][] {
  const word = (position: number, at: number): number => survey.digests[position * DIGEST_WORDS + at]
  const sets: number[][] = []
  const withContent = readPositions(survey, (position) => word(position, 0) !== 0 || word(position, 1) !== 0)
  forEachBucket(
    withContent,
    (position) => word(position, 0),
    (bucket) => {
      for (const set of groupBy(bucket, (position) => `${word(position, 1)} ${word(position, 2)}`)) {
        if (set.length > 1) sets.push(set)
      }
    },
  )
  return sets
}

export function findFamilies(survey: Survey, { near }: { near: boolean }): Family[] {
  const preference = byPreference(survey)
  const sets = new Map(identicalSets(survey).map((set) => [set.sort(preference)[0], set]))
  const isRepeat = new Uint8Array(survey.states.length)
  for (const set of sets.values()) for (const position of set.slice(1)) isRepeat[position] = 1
  const hashAt = (position: number, table: number): number => survey.hashes[position * HASH_TABLES + table]
  const isSketched = (position: number): boolean => (hashAt(position, 0) | hashAt(position, 1)) !== 0
  const searched = readPositions(survey, (position) => near && !isRepeat[position] && isSketched(position))
  const neighbours = findNeighbours(searched, {
    hashAt,
    areaAt: (position) => areaAt(survey, position),
    sketchAt: (position) => sketchAt(survey, position),
  })

  const families: Family[] = []
  const familyOf = new Map<number, Family>()
  for (const position of [...new Set([...sets.keys(), ...neighbours.keys()])].sort(preference)) {
    // Likeness is not passed along a chain, or a slow video would be one picture. A leak is never dropped, though.
    const isAnchor = (other: number): boolean =>
      familyOf.has(other) &&
      (familyOf.get(other)![0][0] === other || splitAt(survey, other) !== splitAt(survey, position))
    const anchor = [...(neighbours.get(position) ?? [])].sort(preference).find(isAnchor)
    const family = anchor === undefined ? [] : familyOf.get(anchor)!
    if (family.length === 0) families.push(family)
    family.push(sets.get(position) ?? [position])
    familyOf.set(position, family)
  }
  return families.filter((family) => family.length > 1 || family[0].length > 1).sort((a, b) => a[0][0] - b[0][0])
}
