import { isMainThread, workerData } from 'node:worker_threads'

// Ending a thread inside a native addon's call aborts the whole process. So each thread has a shared gate:
// the thread marks when it is inside such a call, and its owner closes the gate before ending it.
const OPEN = 0
const INSIDE = 1
const CLOSING = 2
const CLOSED = 3

export type Gate = Int32Array<SharedArrayBuffer>

const ownGate = isMainThread ? undefined : (workerData as { batchscopeGate?: Gate } | null)?.batchscopeGate

export function createGate(): Gate {
  return new Int32Array(new SharedArrayBuffer(4))
}

function parkUntilEnded(gate: Gate): never {
  for (;;) Atomics.wait(gate, 0, CLOSED)
}

/** Wraps a synchronous call into a native addon, or the loading of one. Calls must not nest. */
export function guardNative<T>(call: () => T): T {
  if (!ownGate) return call()
  if (Atomics.compareExchange(ownGate, 0, OPEN, INSIDE) !== OPEN) parkUntilEnded(ownGate)
  try {
    return call()
  } finally {
    if (Atomics.compareExchange(ownGate, 0, INSIDE, OPEN) !== INSIDE) {
      Atomics.store(ownGate, 0, CLOSED)
      Atomics.notify(ownGate, 0)
      parkUntilEnded(ownGate)
    }
  }
}

/** Bars further native calls. Returns false while one is still running. */
export function closeGate(gate: Gate): boolean {
  for (;;) {
    const state = Atomics.compareExchange(gate, 0, OPEN, CLOSED)
    if (state === OPEN || state === CLOSED) return true
    // The thread may leave its call between the two exchanges: then try again.
    if (state === CLOSING || Atomics.compareExchange(gate, 0, INSIDE, CLOSING) === INSIDE) return false
  }
}

export function closeGateBlocking(gate: Gate, timeoutMs: number): void {
  if (!closeGate(gate)) Atomics.wait(gate, 0, CLOSING, timeoutMs)
}
