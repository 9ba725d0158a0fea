import { execFileSync } from 'node:child_process'
import { readdirSync, realpathSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { readSystemFile } from '../runtime/machine/cgroups.js'

const GRACE_MS = 10_000
const SHELL = /(^|\/)(busybox|(ba|da|z|k|t?c|fi|a)?sh)$/

interface Process {
  pid: number
  parent: number
  program: () => string
}

/** Without those that have ended and were not collected. Small Linux images have no `ps`. */
function liveProcesses(): Process[] {
  if (process.platform !== 'linux') {
    const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,comm='], { encoding: 'utf8' })
    const rows = [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)]
    return rows.map(([, pid, parent, program]) => ({
      pid: Number(pid),
      parent: Number(parent),
      program: () => program,
    }))
  }
  return readdirSync('/proc').flatMap((pid) => {
    const parent = /^\d+$/.test(pid) && /^.*\) [^Z] (\d+)/s.exec(readSystemFile(`/proc/${pid}/stat`))?.[1]
    return parent ? [{ pid: Number(pid), parent: Number(parent), program: () => realpathSync(`/proc/${pid}/exe`) }] : []
  })
}

/** A process may end at any moment. */
function unlessGone<Result>(act: () => Result): Result | undefined {
  try {
    return act()
  } catch {
    return undefined
  }
}

function treeOf(root: number, processes: readonly Process[]): Process[] {
  const tree = processes.filter(({ pid }) => pid === root)
  for (const member of tree) tree.push(...processes.filter(({ parent }) => parent === member.pid))
  return tree
}

function signalEach(processes: readonly Process[], signal: NodeJS.Signals): void {
  for (const { pid } of processes) unlessGone(() => process.kill(pid, signal))
}

/**
 * Ends a command whose script has had its batches, and waits for `letGo` to leave by itself. A shell around the script
 * is killed first, since its next line would take the training for finished. Whatever lingers is ended too.
 */
export async function cutShort(root: number, letGo: () => void): Promise<void> {
  let tree = treeOf(root, liveProcesses())
  const shells = tree.filter(({ program }) => SHELL.test(unlessGone(program) ?? ''))
  signalEach(treeOf(root, shells), 'SIGKILL')
  letGo()
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    const deadline = Date.now() + GRACE_MS
    while (tree.length > 0 && Date.now() < deadline) {
      await sleep(100)
      const live = new Set(liveProcesses().map(({ pid }) => pid))
      tree = tree.filter(({ pid }) => live.has(pid))
    }
    signalEach(tree, signal)
  }
}
