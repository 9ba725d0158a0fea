import { existsSync, readdirSync } from 'node:fs'
import { readSystemFile } from '../../runtime/machine/cgroups.js'

/** This process's counters. */
export interface SystemCounters {
  cpuMs: number
  starvedMs: number
  memoryBytes: number
  /** Bytes that read calls returned, and bytes fetched from storage. Only Linux tells. */
  io?: { returned: number; fetched: number }
}

export function readSystemCounters(): SystemCounters {
  const { user, system } = process.cpuUsage()
  const io = /^rchar: (\d+)$.*^read_bytes: (\d+)$/ms.exec(readSystemFile('/proc/self/io'))
  return {
    cpuMs: (user + system) / 1000,
    starvedMs: readStarvedMs(),
    memoryBytes: process.memoryUsage.rss(),
    io: io ? { returned: Number(io[1]), fetched: Number(io[2]) } : undefined,
  }
}

/** How long this process's threads were ready to run but had no core. Zero where the system does not tell. */
function readStarvedMs(): number {
  if (!existsSync('/proc/self/task')) return 0
  const starved = (thread: string): number =>
    Number(readSystemFile(`/proc/self/task/${thread}/schedstat`).split(' ')[1])
  return readdirSync('/proc/self/task').reduce((total, thread) => total + (starved(thread) || 0) / 1e6, 0)
}
