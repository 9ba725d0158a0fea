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
 * What to spawn to start Electron.
 * @param {string[]} args
 */
export function electronCommand(args) {
  // Editors built on Electron leave this set in their terminals, and it would start Node instead of the app.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  // Chromium's sandbox cannot work as root, and stays on for everyone else.
  return { program: readyElectron().executable, args: [...(isRoot ? ['--no-sandbox'] : []), ...args], env }
}

/**
 * Runs Electron until it quits, and gives its exit status.
 * @param {string[]} args
 */
export function runElectron(args) {
  const command = electronCommand(args)
  return runAttached(command.program, command.args, { env: command.env })
}
