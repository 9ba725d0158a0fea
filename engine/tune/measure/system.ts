import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'

/** This process's counters. */
export interface SystemCounters {
  cpuMs: number
  starvedMs: number
  memoryBytes: number
  /** Bytes that read calls returned, and bytes fetched from storage. Only Linux tells. */
  io?: { returned: number; fetched: number }
}

function readIfPresent(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}

export function readSystemCounters(): SystemCounters {
  const { user, system } = process.cpuUsage()
  const io = /^rchar: (\d+)$.*^read_bytes: (\d+)$/ms.exec(readIfPresent('/proc/self/io'))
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
  const starved = (thread: string): number => Number(readIfPresent(`/proc/self/task/${thread}/schedstat`).split(' ')[1])
  return readdirSync('/proc/self/task').reduce((total, thread) => total + (starved(thread) || 0) / 1e6, 0)
}

/** The cores that this process may use. Node 20 does not count a container's CPU quota. */
export function usableCores(): number {
  const [quota, period] = readIfPresent('/sys/fs/cgroup/cpu.max').split(' ').map(Number)
  return Math.min(availableParallelism(), Math.ceil(quota / period) || Infinity)
}
