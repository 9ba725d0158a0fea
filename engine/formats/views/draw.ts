/*
 * Chooses which groups to hold out. Each has a ticket that depends on it alone, and low tickets go first until each
 * class has given its quota. So new samples can only push a few others over that line. Configs rely on getting the same
 * samples, so what is chosen must never change.
 */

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

/** The positions of `keys` from the lowest key to the highest. */
export function ascending(keys: Uint32Array): Uint32Array {
  const pairs = new Uint32Array(2 * keys.length)
  keys.forEach((key, at) => {
    pairs[2 * at] = at
    pairs[2 * at + 1] = key
  })
  // Sorting with no comparison function is many times faster.
  new BigUint64Array(pairs.buffer).sort()
  return keys.map((_, at) => pairs[2 * at])
}

function tallyGroups({ classOf, groupOf, classTickets, groupTickets }: Population): Groups {
  const [classes, counts] = [new Uint32Array(classOf.length), new Uint32Array(classOf.length)]
  const starts = new Uint32Array(groupTickets.length + 1)
  const latest = new Int32Array(classTickets.length).fill(-1)
  let used = 0
  for (const sample of ascending(groupOf)) {
    const [group, kind] = [groupOf[sample], classOf[sample]]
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
    const free = byTicket.filter((group) => parts[group] < 0)
    // Samples that stand alone cannot crowd each other out.
    const order = parts.length < population.classOf.length ? inTurns(free, groups, sizes) : free
    // Whole groups seldom meet a quota exactly, so each round takes a worse fit than the one before.
    for (const round of ['fits', 'nears', 'fills', 'any'] as const) {
      for (const group of order) {
        if (taken >= wanted || (round === 'any' && taken > 0)) break
        if (parts[group] >= 0) continue
        let [size, gain, fits, helps, empties] = [0, 0, true, false, false]
        for (let at = starts[group]; at < starts[group + 1]; at++) {
          const [kind, count] = [classes[at], counts[at]]
          size += count
          gain += (count * (2 * owed[kind] - count)) / sizes[kind] ** 2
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
