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

interface Sorting {
  sorted: Uint32Array
  order: Uint32Array
}

/** How many keys have each digit, one place up. */
function countDigits(keys: Uint32Array, shift: number): Uint32Array {
  const counts = new Uint32Array(DIGIT_MASK + 2)
  for (let at = 0; at < keys.length; at++) counts[((keys[at] >>> shift) & DIGIT_MASK) + 1]++
  return counts
}

function sortByDigit({ sorted: keys, order: positions }: Sorting, { sorted, order }: Sorting, shift: number): void {
  const places = countDigits(keys, shift)
  for (let digit = 1; digit < places.length; digit++) places[digit] += places[digit - 1]
  for (let at = 0; at < keys.length; at++) {
    const place = places[(keys[at] >>> shift) & DIGIT_MASK]++
    sorted[place] = keys[at]
    order[place] = positions[at]
  }
}

/** The keys from the lowest to the highest, and the position that each had. Ties keep their order. A radix sort. */
export function ascending(keys: Uint32Array): Sorting {
  const { length } = keys
  let run = 1
  while (run < length && keys[run - 1] <= keys[run]) run++
  const given = { sorted: keys, order: identity(length) }
  if (run >= length) return given
  const even = { sorted: new Uint32Array(length), order: new Uint32Array(length) }
  const odd = { sorted: new Uint32Array(length), order: given.order }
  sortByDigit(given, even, 0)
  sortByDigit(even, odd, DIGIT_BITS)
  sortByDigit(odd, even, 2 * DIGIT_BITS)
  return even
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
  const { order } = ascending(groupOf)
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
  return ascending(turns).order.map((at) => order[at])
}

/** For each group, its place in `shares`, or -1 if it stays. Each class keeps a sample. */
export function drawGroups(population: Population, shares: readonly number[]): Int32Array {
  const groups = tallyGroups(population)
  const { starts, classes, counts } = groups
  const sizes = new Uint32Array(population.classTickets.length)
  for (let at = 0; at < population.classOf.length; at++) sizes[population.classOf[at]]++
  const left = sizes.slice()
  const parts = new Int32Array(population.groupTickets.length).fill(-1)
  const byTicket = ascending(population.groupTickets).order

  shares.forEach((share, part) => {
    const owed = quotasOf(sizes, left, share, population.classTickets)
    const wanted = sum(owed)
    let taken = 0
    const free = part === 0 ? byTicket : keptOf(byTicket, (at) => parts[byTicket[at]] < 0)
    // Samples that stand alone cannot crowd each other out.
    const order = parts.length < population.classOf.length ? inTurns(free, groups, sizes) : free
    // Whole groups seldom meet a quota exactly, so each round takes a worse fit than the one before.
    for (const round of ['fits', 'nears', 'fills', 'any'] as const) {
      for (let turn = 0; turn < order.length; turn++) {
        const group = order[turn]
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
        const suits = round === 'fits' ? fits : round === 'any' || (nearer && (round === 'nears' ? gain > 0 : helps))
        if (empties || !suits) continue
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
