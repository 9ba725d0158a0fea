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

/** The proportional set size of a process and its descendants, in bytes. Linux only. */
export function treeMemory(pid: number): number {
  const read = (file: string): string => unlessGone(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')) ?? ''
  const tasks = unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? []
  const children = tasks.flatMap((task) => read(`task/${task}/children`).match(/\d+/g) ?? [])
  const own = Number(/^Pss:\s+(\d+)/m.exec(read('smaps_rollup'))?.[1] ?? 0) * 1024
  return children.reduce((sum, child) => sum + treeMemory(Number(child)), own)
}
