import path from 'node:path'
import { announce, isOnPath, isRoot, outputOf, runStep, setupError } from './commands.js'

const ELECTRON_LIBRARIES = ['libgtk-3-0', 'libnss3', 'libgbm1', 'fonts-dejavu-core']

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/** Installs Debian packages as root. Anyone else is given the command, and is never asked for a password. */
function installPackages(lack: string, choose: () => string[]): void {
  if (!isOnPath('apt-get')) {
    throw setupError(`${lack}\nInstall your distribution's equivalent of: ${choose().join(' ')}`)
  }
  if (!isRoot) throw setupError(`${lack}\nRun: sudo apt-get install ${choose().join(' ')}`)
  announce(`${lack}\nRefreshing apt's package lists.`)
  runStep('apt-get', ['update', '-qq'])
  const names = choose()
  announce(`Installing with apt-get: ${names.join(' ')}`)
  runStep('apt-get', ['install', '-y', '-qq', ...names], { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } })
}

export function ensureLibraries(executable: string): void {
  if (process.platform !== 'linux') return
  // Without what ANGLE needs the app still starts, but finds no WebGPU adapter.
  const missing = new Set(
    outputOf('ldd', [executable, path.join(executable, '../libGLESv2.so')]).match(/\S+(?= => not found)/g),
  )
  if (missing.size === 0) return
  installPackages(`Electron needs system libraries that are missing: ${[...missing].join(', ')}.`, () => [
    ...ELECTRON_LIBRARIES,
    // Newer releases renamed this package, and left the old name ambiguous.
    outputOf('apt-cache', ['madison', 'libasound2t64']) ? 'libasound2t64' : 'libasound2',
    ...(missing.has('libXNVCtrl.so.0') ? ['libxnvctrl0'] : []),
  ])
}

/** The command as it is where there is a display, and otherwise under Xvfb. */
export function onSomeDisplay(command: string[]): string[] {
  if (hasDisplay()) return command
  if (!['xvfb-run', 'xauth'].every(isOnPath)) {
    installPackages('There is no display, and no Xvfb to stand in for one.', () => ['xvfb', 'xauth'])
  }
  return ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1920x1200x24 -nolisten tcp', ...command]
}
