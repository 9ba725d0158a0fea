import { readdirSync, readFileSync } from 'node:fs'

/** Threads and processes end while they are being listed, and then count as nothing. */
function unlessGone<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined
    throw error
  }
}

function read(file: string): string {
  return unlessGone(() => readFileSync(file, 'utf8')) ?? ''
}

function threadsOf(pid: number): string[] {
  return (unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? []).map((task) => `/proc/${pid}/task/${task}`)
}

export function childrenOf(pid: number): number[] {
  return threadsOf(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g)?.map(Number) ?? [])
}

/** Sums over a process and its descendants, each given as its folder and its threads' folders. Linux only. */
function sumOver(pid: number, measure: (folder: string, threads: string[]) => number): number {
  return childrenOf(pid).reduce((sum, child) => sum + sumOver(child, measure), measure(`/proc/${pid}`, threadsOf(pid)))
}

function threadCpu(thread: string): number {
  return Number(read(`${thread}/schedstat`).split(' ')[0]) / 1e9
}

/** In seconds. */
export function mainThreadCpu(pid: number): number {
  return threadCpu(`/proc/${pid}/task/${pid}`)
}

/** The proportional set size, in bytes. */
export function treeMemory(pid: number): number {
  return sumOver(pid, (folder) => Number(/^Pss:\s+(\d+)/m.exec(read(`${folder}/smaps_rollup`))?.[1] ?? 0) * 1024)
}

/** The CPU time so far of the threads that are alive, in seconds. */
export function treeCpu(pid: number): number {
  return sumOver(pid, (_, threads) => threads.reduce((sum, thread) => sum + threadCpu(thread), 0))
}
