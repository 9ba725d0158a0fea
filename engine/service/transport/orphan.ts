import { Worker } from 'node:worker_threads'

export interface Watch {
  parent: number
  graceMs: number
}

/**
 * Kills this process `graceMs` after its parent is gone. A thread of its own does that, because a user's module that
 * never returns keeps the main one from seeing its client go.
 */
export function endWithParent(graceMs: number): void {
  const watch: Watch = { parent: process.ppid, graceMs }
  new Worker(new URL('./orphan-thread.js', import.meta.url), { workerData: watch, execArgv: [] }).unref()
}
