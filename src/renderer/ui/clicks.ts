let clicks = 0
document.addEventListener('mousedown', ({ detail }) => (clicks = detail), true)
document.addEventListener('keydown', () => (clicks = 0), true)

/** A press does not say which click of a series it is, and the first may have put something else under the pointer. */
export function isSecondClick(): boolean {
  return clicks > 1
}
