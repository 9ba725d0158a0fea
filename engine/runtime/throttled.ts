/** Wraps `call` so that it does nothing until `intervalMs` after its last run, nor before `firstAfterMs` from now. */
export function throttled<Argument>(
  intervalMs: number,
  call: (argument: Argument) => void,
  firstAfterMs = intervalMs,
): (argument: Argument) => void {
  let next = performance.now() + firstAfterMs
  return (argument) => {
    if (performance.now() < next) return
    call(argument)
    next = performance.now() + intervalMs
  }
}
