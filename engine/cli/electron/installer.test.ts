import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { projectRoot, scratchFolder } from '../../testing/environment.js'

/** A zip that holds the file `electron`, with the text "runtime". */
const ARCHIVE = Buffer.from(
  'UEsDBBQAAAAAAAAAIQB7DKbVBwAAAAcAAAAIAAAAZWxlY3Ryb25ydW50aW1lUEsBAhQDFAAAAAAAAAAhAHsMptUHAAAABwAAAAgAAAAAAAAAAAAAAIABAAAAAGVsZWN0cm9uUEsFBgAAAAABAAEANgAAAC0AAAAAAA==',
  'base64',
)

// Electron's package declares Node 22.12, which is where `require` first loaded ES modules. Node 20.19 gained that too.
it.runIf(process.platform === 'linux')("Electron's own installer runs on this Node", async () => {
  const modules = path.join(projectRoot, 'node_modules')
  const { version } = JSON.parse(readFileSync(path.join(modules, 'electron/package.json'), 'utf8'))
  const checksums = {
    [`electron-v${version}-linux-${process.arch}.zip`]: createHash('sha256').update(ARCHIVE).digest('hex'),
  }
  const folder = scratchFolder({
    'package.json': JSON.stringify({ version }),
    'checksums.json': JSON.stringify(checksums),
  })
  copyFileSync(path.join(modules, 'electron/install.js'), path.join(folder, 'install.js'))
  symlinkSync(modules, path.join(folder, 'node_modules'))
  const mirror = createServer((_request, response) => response.end(ARCHIVE)).listen(0, '127.0.0.1')
  await once(mirror, 'listening')
  const ELECTRON_MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`
  const env = { ELECTRON_MIRROR, electron_config_cache: scratchFolder() }
  await promisify(execFile)(process.execPath, ['install.js'], { cwd: folder, env }).finally(() => mirror.close())
  expect(readFileSync(path.join(folder, 'dist/electron'), 'utf8')).toBe('runtime')
})
