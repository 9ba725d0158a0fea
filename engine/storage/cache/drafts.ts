import { randomUUID } from 'node:crypto'
import { closeSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { THIS_PROCESS } from './owner.js'

export function draftsFolder(): string {
  return path.join(cacheFolder(), 'drafts')
}

export function newDraft(): string {
  mkdirSync(draftsFolder(), { recursive: true, mode: 0o700 })
  return path.join(draftsFolder(), `${THIS_PROCESS}-${randomUUID()}`)
}

/** Puts a file of the cache in its place once `write` has finished it. */
export async function writeThroughDraft(
  location: string,
  write: (descriptor: number) => void | Promise<void>,
): Promise<void> {
  const draft = newDraft()
  try {
    const descriptor = openSync(draft, 'wx')
    try {
      await write(descriptor)
    } finally {
      closeSync(descriptor)
    }
    mkdirSync(path.dirname(location), { recursive: true, mode: 0o700 })
    renameSync(draft, location)
  } finally {
    rmSync(draft, { force: true })
  }
}

function removeOwnDrafts(): void {
  try {
    for (const name of readdirSync(draftsFolder())) {
      if (name.startsWith(`${THIS_PROCESS}-`)) rmSync(path.join(draftsFolder(), name), { force: true })
    }
  } catch {
    // There are none, or the next opening removes them.
  }
}

/** Not signal-exit, which also dies of SIGXFSZ, where Node lets the write fail. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
let writers = 0

/** A program that listens for the signal decides for itself, and then exits or cancels. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 0) return
  removeOwnDrafts()
  process.kill(process.pid, signal)
}

/** Runs `work`, which writes to the cache in another thread. A signal or a cancellation ends that thread unwarned. */
export async function leavingNoDraft<T>(work: () => Promise<T>): Promise<T> {
  if (writers++ === 0) {
    for (const signal of SIGNALS) process.prependOnceListener(signal, onSignal)
    process.on('exit', removeOwnDrafts)
  }
  try {
    return await work()
  } finally {
    if (--writers === 0) {
      for (const signal of SIGNALS) process.off(signal, onSignal)
      process.off('exit', removeOwnDrafts)
      removeOwnDrafts()
    }
  }
}
