import { announce, isOnPath, isRoot, outputOf, runStep, SetupError } from './commands.mjs'

const ELECTRON_LIBRARIES = ['libgtk-3-0', 'libnss3', 'libgbm1', 'fonts-dejavu-core']

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/**
 * Installs Debian packages as root. Anyone else is given the command, and is never asked for a password.
 * @param {string} lack a sentence that says what is missing
 * @param {() => string[]} choose called once the package lists are fresh
 */
function installPackages(lack, choose) {
  if (!isOnPath('apt-get')) {
    throw new SetupError(`${lack}\nInstall your distribution's equivalent of: ${choose().join(' ')}`)
  }
  if (!isRoot) throw new SetupError(`${lack}\nRun: sudo apt-get install ${choose().join(' ')}`)
  announce(`${lack}\nRefreshing apt's package lists.`)
  runStep('apt-get', ['update', '-qq'])
  const names = choose()
  announce(`Installing with apt-get: ${names.join(' ')}`)
  runStep('apt-get', ['install', '-y', '-qq', ...names], { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } })
}

/** @param {string} executable */
export function ensureLibraries(executable) {
  if (process.platform !== 'linux') return
  const missing = new Set(outputOf('ldd', [executable]).match(/\S+(?= => not found)/g))
  if (missing.size === 0) return
  installPackages(`Electron needs system libraries that are missing: ${[...missing].join(', ')}.`, () => [
    ...ELECTRON_LIBRARIES,
    // Newer releases renamed this package, and left the old name ambiguous.
    outputOf('apt-cache', ['madison', 'libasound2t64']) ? 'libasound2t64' : 'libasound2',
    ...(missing.has('libXNVCtrl.so.0') ? ['libxnvctrl0'] : []),
  ])
}

/**
 * The command as it is where there is a display, and otherwise under Xvfb.
 * @param {string[]} command
 */
export function onSomeDisplay(command) {
  if (hasDisplay()) return command
  if (!['xvfb-run', 'xauth'].every(isOnPath)) {
    installPackages('There is no display, and no Xvfb to stand in for one.', () => ['xvfb', 'xauth'])
  }
  return ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1920x1200x24 -nolisten tcp', ...command]
}
