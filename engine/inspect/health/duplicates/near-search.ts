import { areAlike, contrastOf, HASH_TABLES, toleranceFor } from './sketch.js'

/** How many of the samples after it in its bucket each one is compared with, and how many matches are enough. */
const WINDOW = 48
const MATCHES_A_TABLE = 4

export interface SketchIndex {
  sketchAt(position: number): Uint8Array
  hashAt(position: number, table: number): number
  areaAt(position: number): number
}

/** Calls `visit` with each run of two or more items that have the same 32-bit key, in their given order. */
export function forEachBucket(
  items: Uint32Array,
  keyOf: (item: number) => number,
  visit: (bucket: number[]) => void,
): void {
  const pairs = new BigUint64Array(items.length)
  const words = new Uint32Array(pairs.buffer)
  items.forEach((item, at) => {
    words[2 * at] = at
    words[2 * at + 1] = keyOf(item)
  })
  pairs.sort()
  for (let start = 0, end = 1; start < items.length; start = end++) {
    while (end < items.length && words[2 * end + 1] === words[2 * start + 1]) end++
    if (end - start > 1) visit(Array.from({ length: end - start }, (_, at) => items[words[2 * (start + at)]]))
  }
}

/**
 * Finds, for each picture, those that look the same. Only pictures that share a hash and are close in contrast are
 * compared, and only a fixed number of them, so the work grows with the count and not with its square.
 */
export function findNeighbours(positions: Uint32Array, index: SketchIndex): Map<number, Set<number>> {
  const contrasts = Float32Array.from(positions, (position) => contrastOf(index.sketchAt(position)))
  const areas = positions.map((position) => index.areaAt(position))
  const byContrast = positions.map((_, at) => at).sort((a, b) => contrasts[a] - contrasts[b])
  const neighbours = new Map<number, Set<number>>()
  const link = (from: number, to: number): void =>
    void neighbours.set(from, (neighbours.get(from) ?? new Set()).add(to))
  const compare = (bucket: number[]): void => {
    const sketches = bucket.map((at) => index.sketchAt(positions[at]))
    bucket.forEach((own, first) => {
      const end = Math.min(bucket.length, first + 1 + WINDOW)
      for (let second = first + 1, matches = 0; second < end && matches < MATCHES_A_TABLE; second++) {
        const tolerance = toleranceFor(contrasts[own], Math.max(areas[own], areas[bucket[second]]))
        if (contrasts[bucket[second]] - contrasts[own] > tolerance) continue
        if (!areAlike(sketches[first], sketches[second], tolerance)) continue
        link(positions[own], positions[bucket[second]])
        link(positions[bucket[second]], positions[own])
        matches++
      }
    })
  }
  for (let table = 0; table < HASH_TABLES; table++) {
    forEachBucket(byContrast, (at) => index.hashAt(positions[at], table), compare)
  }
  return neighbours
}
