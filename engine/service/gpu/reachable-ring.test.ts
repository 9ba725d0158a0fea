import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { buildSync } from 'esbuild'
import { describe, expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'

/** A process in a group of its own that holds a ring, and closes it when its input ends. */
async function startOwner(platform: string) {
  const contents = `
    import { writeSync } from 'node:fs'
    import { createReachableRing } from './reachable-ring.js'
    const { ring, path } = createReachableRing(0, '${platform}')
    writeSync(ring.fd, 'pixels')
    process.stdout.write(path)
    process.stdin.on('end', () => ring.close()).resume()`
  const stdin = { contents, resolveDir: import.meta.dirname }
  const [{ text }] = buildSync({ stdin, bundle: true, platform: 'node', write: false, logLevel: 'error' }).outputFiles
  const script = `${scratchFolder({ 'owner.cjs': text })}/owner.cjs`
  const folder = scratchFolder()
  const env = { ...process.env, BATCHSCOPE_RING_DIR: folder }
  const owner = spawn(process.execPath, [script], { env, detached: true })
  return { owner, folder, path: String(await once(owner.stdout, 'data')) }
}

// The way for macOS needs only a POSIX shell, so it is tested on Linux too.
const platforms = { linux: ['linux', 'darwin'], darwin: ['darwin'] }[process.platform as string] ?? []

describe.each(platforms)('the ring on %s', (platform) => {
  it('is private, opens from another process, and is gone after an exit', async () => {
    const { owner, folder, path } = await startOwner(platform)
    expect(statSync(path).mode & 0o777).toBe(0o600)
    expect(readFileSync(path, 'utf8')).toBe('pixels')
    owner.stdin.end()
    expect(await once(owner, 'exit')).toEqual([0, null])
    expect(readdirSync(folder)).toEqual([])
  })

  it('is gone after its whole process group is killed', async () => {
    const { owner, folder } = await startOwner(platform)
    process.kill(-owner.pid!, 'SIGKILL')
    await expect.poll(() => readdirSync(folder), { timeout: 60_000 }).toEqual([])
  })
})
