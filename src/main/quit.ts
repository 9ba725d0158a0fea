import { setTimeout as delay } from 'node:timers/promises'
import { app } from 'electron'
import { flushStores } from '../../engine/service/stores/json-store.js'

/** A user's module may never return. Past this, the threads' gates still make the exit safe. */
const PATIENCE_MS = 5_000

const cleanUps: (() => Promise<void> | void)[] = []

export function onQuit(cleanUp: () => Promise<void> | void): void {
  cleanUps.push(cleanUp)
}

async function finishWork(): Promise<void> {
  await Promise.race([Promise.allSettled(cleanUps.map(async (cleanUp) => cleanUp())), delay(PATIENCE_MS)])
  await flushStores()
}

/** Holds back quitting until threads have stopped and saves have reached the disk. */
export function quitGracefully(): void {
  let finishing: Promise<void> | undefined
  let finished = false
  app.on('before-quit', (event) => {
    if (finished) return
    event.preventDefault()
    finishing ??= finishWork().then(() => {
      finished = true
      // Electron ignores a quit that comes while it is still cancelling the one before.
      setImmediate(() => app.quit())
    })
  })
}
