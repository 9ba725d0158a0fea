import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { announce, setupError } from './commands.js'
import { assemble, canAssemble, fallbackFolder } from './fallback.js'

const DOWNLOAD_SECONDS = 180
const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
}

export interface Runtime {
  folder: string
  executable: string
}

function runtimeIn(folder: string): Runtime | undefined {
  const executable = path.join(folder, EXECUTABLES[process.platform] ?? 'electron')
  return existsSync(executable) ? { folder, executable } : undefined
}

function downloaded(packageFolder: string): Runtime | undefined {
  // The installer writes this file last, so a download that was cut short does not count.
  return existsSync(path.join(packageFolder, 'path.txt')) ? runtimeIn(path.join(packageFolder, 'dist')) : undefined
}

function download(packageFolder: string): Runtime | undefined {
  const chosen = Number(process.env.BATCHSCOPE_DOWNLOAD_SECONDS)
  const seconds = chosen > 0 ? chosen : DOWNLOAD_SECONDS
  announce('Downloading Electron, about 120 MB. This happens once.')
  const { status, error, stderr } = spawnSync(process.execPath, [path.join(packageFolder, 'install.js')], {
    encoding: 'utf8',
    timeout: Math.ceil(seconds * 1000),
    killSignal: 'SIGKILL',
  })
  if (status === 0) return downloaded(packageFolder)
  const cause = error ? `it was not done after ${seconds} s` : (/^.*Error.*$/m.exec(stderr)?.[0] ?? stderr.trim())
  announce(`Electron's download failed: ${cause}`)
  return undefined
}

function electronPackage(): string {
  try {
    return path.dirname(createRequire(import.meta.url).resolve('electron/package.json'))
  } catch {
    throw setupError(
      'This install of Batchscope has the commands, and not the app.\n' +
        'Run "batchscope --help" to see them. The app comes with the desktop installer and the npm package, and its File > Connect reaches this machine.',
    )
  }
}

/** Finds Electron's binary, and fetches it where there is none. `packageFolder` is the `electron` npm package. */
export function findElectron(packageFolder = electronPackage()): Runtime {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH
  if (override) {
    const chosen = runtimeIn(path.resolve(override))
    if (chosen) return chosen
    throw setupError(
      `ELECTRON_OVERRIDE_DIST_PATH names ${override}, which holds no Electron.\nCorrect that variable, or unset it.`,
    )
  }
  // A fallback is there only if the download failed before, and waiting for that again would slow every start.
  const found = downloaded(packageFolder) ?? runtimeIn(fallbackFolder()) ?? download(packageFolder)
  if (found) return found
  if (canAssemble()) assemble()
  const assembled = runtimeIn(fallbackFolder())
  if (assembled) return assembled
  throw setupError(
    'The app needs Electron, which could not be downloaded.\n' +
      'Check the connection, allow more time with BATCHSCOPE_DOWNLOAD_SECONDS, or set ELECTRON_OVERRIDE_DIST_PATH to ' +
      'an unpacked Electron. On x86-64 Debian, installing micromamba lets Batchscope assemble one.',
  )
}
