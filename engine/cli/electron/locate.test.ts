import { existsSync } from 'node:fs'
import path from 'node:path'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { findElectron } from './locate.js'

const INSTALLS = `fs.mkdirSync(__dirname + '/dist'); fs.writeFileSync(__dirname + '/dist/electron', '')
  fs.writeFileSync(__dirname + '/path.txt', 'electron')`

/** A stand-in for the `electron` package, whose installer runs the given code. */
function electronPackage(installer: string, files: Record<string, string> = {}) {
  return scratchFolder({ 'install.js': `const fs = require('fs'); ${installer}`, ...files })
}

describe.runIf(process.platform === 'linux')('finding Electron', () => {
  let said = ''
  beforeEach(() => {
    said = ''
    vi.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((said += String(text))))
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', '')
    vi.stubEnv('XDG_CACHE_HOME', scratchFolder())
    // With no micromamba to find, nothing here can reach a registry.
    vi.stubEnv('PATH', scratchFolder())
  })
  afterEach(() => {
    vi.unstubAllEnvs()
    vi.restoreAllMocks()
  })

  it('takes the override first, and never passes over a wrong one', () => {
    const installed = electronPackage(INSTALLS)
    const folder = scratchFolder({ electron: '' })
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder)
    expect(findElectron(installed)).toEqual({ folder, executable: path.join(folder, 'electron') })
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', scratchFolder())
    expect(() => findElectron(installed)).toThrow(/ELECTRON_OVERRIDE_DIST_PATH names .* no Electron/)
    expect(existsSync(path.join(installed, 'dist'))).toBe(false)
  })

  it('downloads once', () => {
    const installed = electronPackage(INSTALLS)
    expect(findElectron(installed).folder).toBe(path.join(installed, 'dist'))
    expect(findElectron(installed).folder).toBe(path.join(installed, 'dist'))
    expect(said.match(/Downloading/g)).toHaveLength(1)
  })

  it('gives up on a download that hangs, and does not trust what it left', () => {
    vi.stubEnv('BATCHSCOPE_DOWNLOAD_SECONDS', '0.2')
    const stuck = electronPackage('setInterval(() => undefined, 1000)', { 'dist/electron': '' })
    expect(() => findElectron(stuck)).toThrow(/could not be downloaded.\n.*ELECTRON_OVERRIDE_DIST_PATH/)
    expect(said).toContain('not done after 0.2 s')
  })

  it('reuses an assembled runtime until a download exists', () => {
    const cache = scratchFolder({ 'batchscope/electron-41.1.0/electron': '' })
    vi.stubEnv('XDG_CACHE_HOME', cache)
    expect(findElectron(electronPackage('process.exit(1)')).folder).toContain(cache)
    expect(findElectron(electronPackage('', { 'path.txt': '', 'dist/electron': '' })).folder).not.toContain(cache)
    expect(said).toBe('')
  })
})
