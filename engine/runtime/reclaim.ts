import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const THRESHOLD_BYTES = 32 * 2 ** 20

let abandoned = 0
let collect: (() => void) | undefined

/** Frees abandoned shared memory now, for a caller that is about to take more. */
export function collectGarbage(): void {
  abandoned = 0
  if (!collect) {
    setFlagsFromString('--expose-gc')
    collect = runInNewContext('gc') as () => void
  }
  collect()
}

/**
 * Says that this thread has let go of some shared memory. V8 does not count shared buffers when it schedules
 * collections, so without this a program that opens loader after loader grows without bound.
 */
export function reclaimShared(byteLength: number): void {
  const wasBelow = abandoned < THRESHOLD_BYTES
  abandoned += byteLength
  if (wasBelow && abandoned >= THRESHOLD_BYTES) setTimeout(collectGarbage, 50).unref()
}
