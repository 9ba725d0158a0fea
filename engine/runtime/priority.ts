import { getPriority, setPriority } from 'node:os'
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'

const KEY = 'batchscope.yieldToOwner'
const NICENESS = 5

/** Makes threads that start from now on give way to this one, which has a window to keep responsive. */
export function preferThisThread(): void {
  // Only on Linux does a priority belong to the thread, and not to the whole process.
  setEnvironmentData(KEY, process.platform === 'linux')
}

/** Each of our threads calls this as it starts. */
export function adoptPriority(): void {
  try {
    if (getEnvironmentData(KEY)) setPriority(Math.min(19, getPriority() + NICENESS))
  } catch {
    // Some sandboxes forbid it, and the thread works as well without.
  }
}
