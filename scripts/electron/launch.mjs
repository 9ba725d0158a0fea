import { isRoot, runAttached } from './commands.mjs'
import { findElectron } from './locate.mjs'
import { ensureLibraries } from './system.mjs'

export { hasDisplay } from './system.mjs'

/** A runtime that this machine can start. */
export function readyElectron() {
  const runtime = findElectron()
  ensureLibraries(runtime.executable)
  return runtime
}

/**
 * Runs Electron until it quits, and gives its exit status.
 * @param {string[]} args
 * @param {import('node:child_process').StdioOptions} [stdio]
 */
export function runElectron(args, stdio = 'inherit') {
  // Editors built on Electron leave this set in their terminals, and it would start Node instead of the app.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  // Chromium's sandbox cannot work as root, and stays on for everyone else.
  return runAttached(readyElectron().executable, [...(isRoot ? ['--no-sandbox'] : []), ...args], { env, stdio })
}
