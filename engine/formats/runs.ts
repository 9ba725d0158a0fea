/** The first index of each run, for runs of these lengths laid end to end. */
export function runStarts(lengths: readonly number[]): number[] {
  let next = 0
  return lengths.map((length) => (next += length) - length)
}

/** The run that holds `index`. Empty runs hold nothing. */
export function runAt(starts: ArrayLike<number>, index: number): number {
  let low = 0
  let high = starts.length - 1
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (starts[middle] <= index) low = middle
    else high = middle - 1
  }
  return low
}
