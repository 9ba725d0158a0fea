/** Samples in rows of one length. The rows are the same in every epoch, and the sampler draws them as it would samples. */
export interface Packs {
  /** The samples' indices, row after row. */
  members: Uint32Array
  /** Where each row starts among them, and where the last ends. */
  starts: Uint32Array
}

/**
 * Best fit, longest first: each sample goes to the fullest row that has room. Rows are then in the order of their first
 * samples. No length may pass `rowLength`. `packing.py` has its twin.
 */
export function packRows(kept: Uint32Array, lengths: ArrayLike<number>, rowLength: number): Packs {
  const longestFirst = Uint32Array.from(kept.keys()).sort((a, b) => lengths[b] - lengths[a] || a - b)
  /** The rows that have each amount of room left. */
  const rowsWith: number[][] = []
  const hasRows = new Uint8Array(rowLength + 1)
  const rowOf = new Uint32Array(kept.length)
  let count = 0
  for (const position of longestFirst) {
    const room = hasRows.indexOf(1, lengths[position])
    rowOf[position] = room < 0 ? count++ : rowsWith[room].pop()!
    if (room >= 0 && rowsWith[room].length === 0) hasRows[room] = 0
    const left = (room < 0 ? rowLength : room) - lengths[position]
    ;(rowsWith[left] ??= []).push(rowOf[position])
    hasRows[left] = 1
  }
  const sizes = new Uint32Array(count)
  for (const row of rowOf) sizes[row]++
  const next = new Float64Array(count).fill(-1)
  const [members, starts] = [new Uint32Array(kept.length), new Uint32Array(count + 1)]
  let placed = 0
  rowOf.forEach((row, position) => {
    if (next[row] < 0) {
      next[row] = starts[placed]
      starts[++placed] = next[row] + sizes[row]
    }
    members[next[row]++] = kept[position]
  })
  return { members, starts }
}

/** The samples of some rows, and where each of those rows starts among them. */
export function samplesInRows({ members, starts }: Packs, rows: Uint32Array): Packs {
  const own = new Uint32Array(rows.length + 1)
  rows.forEach((row, at) => (own[at + 1] = own[at] + starts[row + 1] - starts[row]))
  const samples = new Uint32Array(own[rows.length])
  rows.forEach((row, at) => samples.set(members.subarray(starts[row], starts[row + 1]), own[at]))
  return { members: samples, starts: own }
}

/** For each of the samples of some rows, its row's value. */
export function spreadOverRows({ members, starts }: Packs, valueOf: (row: number) => number): Uint32Array {
  const values = new Uint32Array(members.length)
  for (let row = 0; row + 1 < starts.length; row++) values.fill(valueOf(row), starts[row], starts[row + 1])
  return values
}
