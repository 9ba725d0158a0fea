const STEP = 512

/**
 * Runs a long loop as many short ones. V8 compiles a function that is called often once and for all, but one with a
 * single long loop anew in each of the first epochs, which takes longer than the loop.
 */
export function inSteps<State>(
  count: number,
  state: State,
  run: (state: State, from: number, to: number) => void,
): State {
  for (let from = 0; from < count; from += STEP) run(state, from, Math.min(count, from + STEP))
  return state
}
