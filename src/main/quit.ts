import { app } from 'electron'

/** Holds back quitting until `finishWork` is done. */
export function quitAfter(finishWork: () => Promise<void>): void {
  let finishing: Promise<void> | undefined
  let finished = false
  app.on('before-quit', (event) => {
    if (finished) return
    event.preventDefault()
    finishing ??= finishWork().finally(() => {
      finished = true
      // Electron ignores a quit that comes while it is still cancelling the one before.
      setImmediate(() => app.quit())
    })
  })
}
