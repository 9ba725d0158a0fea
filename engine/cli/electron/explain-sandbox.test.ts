import { chmodSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { run, scratchFolder } from '../../testing/environment.js'

/** Starts a stand-in for Electron where user namespaces are denied. */
function start(electron: string, ...args: string[]) {
  const folder = scratchFolder({ "it's here/electron": `#!/bin/sh\n${electron}`, unshare: '#!/bin/sh\nexit 1' })
  const [executable, probe] = ["it's here/electron", 'unshare'].map((name) => path.join(folder, name))
  for (const file of [executable, probe]) chmodSync(file, 0o755)
  const script = path.join(import.meta.dirname, 'explain-sandbox.sh')
  return {
    folder,
    ...run('/bin/sh', [script, executable, ...args], { env: { PATH: `${folder}:${process.env.PATH}` } }),
  }
}

describe.runIf(process.platform === 'linux')('without user namespaces', () => {
  it('follows an abort with the cause, and a command that mends it', () => {
    const { folder, status, stderr } = start('ulimit -c 0; kill -TRAP $$')
    expect(status).toBe(133)
    expect(stderr).toContain('user namespaces')
    expect(stderr).toContain(`sudo chmod 4755 '${folder}/it'\\''s here/chrome-sandbox'`)
  })

  it('says nothing where the app runs all the same', () => {
    expect(start('echo "$1"; exit 7', 'my data')).toMatchObject({ status: 7, stdout: 'my data\n', stderr: '' })
  })
})
