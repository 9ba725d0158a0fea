import path from 'node:path'
import { packageRoot } from '../../runtime/locations.js'
import { isRoot, runAttached } from './commands.js'
import { findElectron, type Runtime } from './locate.js'
import { ensureLibraries } from './system.js'

const SANDBOX_CHECK = path.join(packageRoot, 'engine/cli/electron/explain-sandbox.sh')

/** A runtime that this machine can start. */
export function readyElectron(): Runtime {
  const runtime = findElectron()
  ensureLibraries(runtime.executable)
  return runtime
}

/** What to spawn to start Electron. */
export function electronCommand(args: string[]): { program: string; args: string[]; env: NodeJS.ProcessEnv } {
  // Editors built on Electron leave this set in their terminals, and it would start Node instead of the app.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  const { executable } = readyElectron()
  // Chromium's sandbox cannot work as root, and stays on for everyone else.
  if (isRoot) return { program: executable, args: ['--no-sandbox', ...args], env }
  if (process.platform === 'linux') return { program: '/bin/sh', args: [SANDBOX_CHECK, executable, ...args], env }
  return { program: executable, args, env }
}

/** Runs Electron until it quits, and gives its exit status. */
export function runElectron(args: string[]): Promise<number> {
  const command = electronCommand(args)
  return runAttached(command.program, command.args, { env: command.env })
}
