import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const THRESHOLD_BYTES = 32 * 2 ** 20
/** Past the 64 MiB of new buffers at which V8 starts a collection. */
const BALLAST_BYTES = 96 * 2 ** 20
const PATIENCE_MS = 1000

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
 * A forced collection stops the thread for its whole length. A large buffer, never touched and so never mapped, has
 * V8 start one in small steps instead. It is forced only if `witness`, which must be from an earlier turn, outlives it.
 */
function collectGradually(witness: WeakRef<object>): void {
  abandoned = 0
  setTimeout(() => witness.deref() && collectGarbage(), PATIENCE_MS).unref()
  try {
    new ArrayBuffer(BALLAST_BYTES)
  } catch {
    // With no address space to spare, V8 has just collected to find some.
  }
}

/**
 * Says that this thread has let go of some shared memory. V8 does not count shared buffers when it schedules
 * collections, so without this a program that opens loader after loader grows without bound.
 */
export function reclaimShared(byteLength: number): void {
  const wasBelow = abandoned < THRESHOLD_BYTES
  abandoned += byteLength
  if (wasBelow && abandoned >= THRESHOLD_BYTES) setTimeout(collectGradually, 50, new WeakRef({})).unref()
}
