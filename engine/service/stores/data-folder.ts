import { homedir } from 'node:os'
import path from 'node:path'

/** Where Electron keeps the app's data, for a service that runs without it. */
export function defaultDataFolder(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env
  if (process.platform === 'darwin') return path.join(homedir(), 'Library/Application Support/Batchscope')
  if (process.platform === 'win32' && APPDATA) return path.join(APPDATA, 'Batchscope')
  return path.join(XDG_CONFIG_HOME || path.join(homedir(), '.config'), 'Batchscope')
}
