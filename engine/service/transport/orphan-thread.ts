import { setTimeout as delay } from 'node:timers/promises'
import { workerData } from 'node:worker_threads'
import type { Watch } from './orphan.js'

const CHECK_MS = 250

const { parent, graceMs } = workerData as Watch
while (process.ppid === parent) await delay(CHECK_MS)
await delay(graceMs)
process.kill(process.pid, 'SIGKILL')
