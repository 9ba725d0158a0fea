/*
 * Chooses which groups to hold out. Each has a ticket that depends on it alone, and low tickets go first until each
 * class has given its quota. So new samples can only push a few others over that line. Configs rely on getting the same
 * samples, so what is chosen must never change.
 */

import { identity } from '../../sampling/generator.js'

/** Samples in groups that may not be parted. Classes and groups are numbered from 0. */
export interface Population {
  classOf: Uint32Array
  groupOf: Uint32Array
  classTickets: Uint32Array
  groupTickets: Uint32Array
}

/** Group g has `counts[at]` samples of `classes[at]`, for `at` from `starts[g]` up to `starts[g + 1]`. */
interface Groups {
  starts: Uint32Array
  classes: Uint32Array
  counts: Uint32Array
}

const DIGIT_BITS = 11
const DIGIT_MASK = 2 ** DIGIT_BITS - 1

/** The positions of `keys` from the lowest key to the highest, with ties in order. A radix sort, for millions of rows. */
export function ascending(keys: Uint32Array): Uint32Array {
  const { length } = keys
  let order = identity(length)
  let run = 1
  while (run < length && keys[run - 1] <= keys[run]) run++
  if (run >= length) return order
  let sorted = keys
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    const places = new Uint32Array(DIGIT_MASK + 2)
    for (let at = 0; at < length; at++) places[((sorted[at] >>> shift) & DIGIT_MASK) + 1]++
    for (let digit = 1; digit < places.length; digit++) places[digit] += places[digit - 1]
    const nextKeys = new Uint32Array(length)
    const nextOrder = new Uint32Array(length)
    for (let at = 0; at < length; at++) {
      const place = places[(sorted[at] >>> shift) & DIGIT_MASK]++
      nextKeys[place] = sorted[at]
      nextOrder[place] = order[at]
    }
    sorted = nextKeys
    order = nextOrder
  }
  return order
}

/** As `values.filter`, which is several times slower on typed arrays. */
export function keptOf(values: Uint32Array, isKept: (at: number) => boolean): Uint32Array {
  const kept = new Uint32Array(values.length)
  let count = 0
  for (let at = 0; at < values.length; at++) if (isKept(at)) kept[count++] = values[at]
  return kept.slice(0, count)
}

function tallyGroups({ classOf, groupOf, classTickets, groupTickets }: Population): Groups {
  const [classes, counts] = [new Uint32Array(classOf.length), new Uint32Array(classOf.length)]
  const starts = new Uint32Array(groupTickets.length + 1)
  const latest = new Int32Array(classTickets.length).fill(-1)
  let used = 0
  const order = ascending(groupOf)
  for (let at = 0; at < order.length; at++) {
    const group = groupOf[order[at]]
    const kind = classOf[order[at]]
    if (latest[kind] < starts[group]) classes[(latest[kind] = used++)] = kind
    counts[latest[kind]]++
    starts[group + 1] = used
  }
  return { starts, classes, counts }
}

/** Each class's share, rounded down or up so that the total is right too. The largest remainders go up. */
function quotasOf(sizes: Uint32Array, left: Uint32Array, share: number, tickets: Uint32Array): number[] {
  const exact = Array.from(sizes, (size) => size * share + 1e-9)
  const quotas = exact.map((each, kind) => Math.min(Math.floor(each), left[kind] - 1))
  const owed = Math.max(1, Math.round(sum(exact))) - sum(quotas)
  const canRise = [...quotas.keys()].filter((kind) => quotas[kind] < left[kind] - 1)
  canRise.sort((a, b) => (exact[b] % 1) - (exact[a] % 1) || tickets[a] - tickets[b])
  for (const kind of canRise.slice(0, owed)) quotas[kind]++
  return quotas
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

/** Every class's first group comes first, and the rest in step, so that a common class cannot crowd out a rare one. */
function inTurns(order: Uint32Array, { starts, classes, counts }: Groups, sizes: Uint32Array): Uint32Array {
  const passed = new Uint32Array(sizes.length)
  const turns = order.map((group) => {
    let turn = 1
    for (let at = starts[group]; at < starts[group + 1]; at++) {
      turn = Math.min(turn, passed[classes[at]] / sizes[classes[at]])
      passed[classes[at]] += counts[at]
    }
    return turn * 0xffffffff
  })
  return ascending(turns).map((at) => order[at])
}

/** For each group, its place in `shares`, or -1 if it stays. Each class keeps a sample. */
export function drawGroups(population: Population, shares: readonly number[]): Int32Array {
  const groups = tallyGroups(population)
  const { starts, classes, counts } = groups
  const sizes = new Uint32Array(population.classTickets.length)
  for (const kind of population.classOf) sizes[kind]++
  const left = sizes.slice()
  const parts = new Int32Array(population.groupTickets.length).fill(-1)
  const byTicket = ascending(population.groupTickets)

  shares.forEach((share, part) => {
    const owed = quotasOf(sizes, left, share, population.classTickets)
    const wanted = sum(owed)
    let taken = 0
    const free = part === 0 ? byTicket : keptOf(byTicket, (at) => parts[byTicket[at]] < 0)
    // Samples that stand alone cannot crowd each other out.
    const order = parts.length < population.classOf.length ? inTurns(free, groups, sizes) : free
    // Whole groups seldom meet a quota exactly, so each round takes a worse fit than the one before.
    for (const round of ['fits', 'nears', 'fills', 'any'] as const) {
      for (const group of order) {
        if (taken >= wanted || (round === 'any' && taken > 0)) break
        if (parts[group] >= 0) continue
        let size = 0
        let gain = 0
        let fits = true
        let helps = false
        let empties = false
        for (let at = starts[group]; at < starts[group + 1]; at++) {
          const kind = classes[at]
          const count = counts[at]
          size += count
          gain += (count * (2 * owed[kind] - count)) / (sizes[kind] * sizes[kind])
          fits &&= count <= owed[kind]
          helps ||= owed[kind] > 0
          empties ||= count === left[kind]
        }
        const nearer = taken + size / 2 <= wanted
        if (empties || !{ fits, nears: nearer && gain > 0, fills: nearer && helps, any: true }[round]) continue
        parts[group] = part
        taken += size
        for (let at = starts[group]; at < starts[group + 1]; at++) {
          owed[classes[at]] -= counts[at]
          left[classes[at]] -= counts[at]
        }
      }
    }
  })
  return parts
}
