import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { packageRoot } from '../runtime/locations.js'

export interface Launcher {
  hasDisplay: () => boolean
  /** Finds or fetches Electron, and says how to start it. */
  electronCommand: (args: string[]) => { program: string; args: string[]; env: NodeJS.ProcessEnv }
  /** Runs that command until the app quits, and gives its exit status. */
  runElectron: (args: string[]) => Promise<number>
}

/** The launcher is plain JavaScript outside dist/, because the npm scripts use it before anything is built. */
export async function loadLauncher(): Promise<Launcher> {
  return (await import(pathToFileURL(path.join(packageRoot, 'engine/cli/electron/launch.mjs')).href)) as Launcher
}
