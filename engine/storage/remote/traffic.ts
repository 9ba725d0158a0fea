import pLimit from 'p-limit'

/** Totals of one thread's requests. */
export interface Traffic {
  requests: number
  bytes: number
  /** Summed over requests: the time to the first byte, and the whole time. */
  latencyMs: number
  busyMs: number
  retries: number
  /** The retries that a server asked for. */
  throttled: number
}

export const DEFAULT_REQUESTS = 64
export const DEFAULT_RETRIES = 8
const BACK_OFF_EVERY_MS = 500

export const noTraffic = (): Traffic => ({ requests: 0, bytes: 0, latencyMs: 0, busyMs: 0, retries: 0, throttled: 0 })
export const traffic = noTraffic()

/** How often this thread tries a request again, unless BATCHSCOPE_RETRIES is set. */
export const patience = { retries: DEFAULT_RETRIES }

const limit = pLimit(DEFAULT_REQUESTS)
let [most, allowed, backedOffAt] = [DEFAULT_REQUESTS, DEFAULT_REQUESTS, -Infinity]

/** Runs work that makes one request at a time, first come first served. Such work must not wait for another turn. */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  return limit(work)
}

export function allowRequests(count: number): void {
  if (count !== most) limit.concurrency = most = allowed = count
}

/** As TCP does, the requests in flight halve when a server objects, and come back one by one. */
export function noteThrottled(): void {
  traffic.throttled++
  if (performance.now() - backedOffAt < BACK_OFF_EVERY_MS) return
  backedOffAt = performance.now()
  limit.concurrency = Math.ceil((allowed = Math.max(1, allowed / 2)))
}

export function noteServed(): void {
  traffic.requests++
  if (allowed < most) limit.concurrency = Math.ceil((allowed = Math.min(most, allowed + 1 / allowed)))
}
