import { setInterval, setTimeout } from 'node:timers/promises'
import { workerData } from 'node:worker_threads'

/* A thread of its own, because a user's module that never returns keeps the main one from seeing its client go. */

const CHECK_MS = 250
/** Time for the main thread to close in good order. */
const GRACE_MS = 1000

for await (const client of setInterval(CHECK_MS, workerData as number)) if (process.ppid !== client) break
await setTimeout(GRACE_MS)
process.kill(process.pid, 'SIGKILL')
