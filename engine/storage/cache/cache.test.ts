import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { asBuffer } from '../../runtime/memory.js'
import { cliPath, projectRoot, run, runCli, scratchFolder } from '../../testing/environment.js'
import type { FileRef } from '../file-ref.js'
import { findFile, withBytes } from '../storage.js'
import { tidyCache } from './tidy.js'
import { cachedIndex } from './index-cache.js'
import { unpacked } from './unpack.js'

let cache: string
beforeEach(() => void vi.stubEnv('BATCHSCOPE_CACHE', (cache = scratchFolder())))
afterEach(() => void vi.unstubAllEnvs().useRealTimers())

const fileOf = async (text: string) =>
  (await findFile(path.join(scratchFolder({ 'a.csv.gz': gzipSync(text) }), 'a.csv.gz')))!
const namesIn = (folder: string) => (existsSync(path.join(cache, folder)) ? readdirSync(path.join(cache, folder)) : [])
const passDays = (days: number) => vi.setSystemTime(Date.now() + days * 86_400_000)
const exists = ({ content }: FileRef) => existsSync((content as { path: string }).path)
const built = (module: string) => pathToFileURL(path.join(projectRoot, 'dist/engine', module)).href
/** As if this process had ended. */
const endLeases = () => rmSync(path.join(cache, 'leases'), { recursive: true })

it('expires what has gone unused for 30 days, and nothing else', async () => {
  const [used, unused] = [await fileOf('used'), await fileOf('unused')]
  const index = (file: FileRef, value: number) => cachedIndex({ kind: 'test-1', files: [file] }, () => value)
  const [usedCopy, unusedCopy] = [await unpacked(used), await unpacked(unused)]
  await Promise.all([index(used, 1), index(unused, 1)])
  for (const folder of ['indexes', 'unpacked']) writeFileSync(path.join(cache, folder, 'notes.txt'), '')
  passDays(29)
  await Promise.all([unpacked(used), index(used, 2)])
  endLeases()
  await tidyCache()
  expect(exists(unusedCopy)).toBe(true)
  passDays(2)
  await index(await fileOf(''), 0)
  await tidyCache()

  expect([exists(usedCopy), exists(unusedCopy)]).toEqual([true, false])
  expect([await index(used, 3), await index(unused, 3)]).toEqual([1, 3])
  for (const folder of ['indexes', 'unpacked']) expect(namesIn(folder)).toContain('notes.txt')
})

it('removes a copy whose source is gone or has changed', async () => {
  const files = [await fileOf('kept'), await fileOf('deleted'), await fileOf('changed')]
  const copies = await Promise.all(files.map((file) => unpacked(file)))
  rmSync(files[1].path)
  writeFileSync(files[2].path, gzipSync('changed since'))
  endLeases()
  await tidyCache()
  expect(copies.map(exists)).toEqual([true, false, false])
  expect(namesIn('unpacked')).toHaveLength(2)
})

it('keeps the most lately used copies that fit the cap', async () => {
  const files = [await fileOf('0123456789'), await fileOf('0123456789'), await fileOf('0123456789')]
  const copies = await Promise.all(files.map((file) => unpacked(file)))
  for (const at of [1, 2, 0]) {
    passDays(1)
    await unpacked(files[at])
  }
  endLeases()
  vi.stubEnv('BATCHSCOPE_MAX_CACHE', '25')
  await tidyCache()
  expect(copies.map(exists)).toEqual([true, false, true])
})

it('leaves a copy to a running job, whatever the cap, until that job is killed', async () => {
  const script = `import('${built('storage/cache/unpack.js')}')
    .then(({ unpacked }) => unpacked(${JSON.stringify(await fileOf('text'))}))
    .then(() => (console.log('open'), process.stdin.resume()))`
  const job = spawn(process.execPath, ['-e', script])
  await once(job.stdout, 'data')
  vi.stubEnv('BATCHSCOPE_MAX_CACHE', '0')
  await tidyCache()
  const whileRunning = namesIn('unpacked')
  job.kill('SIGKILL')
  await once(job, 'exit')
  await tidyCache()
  expect([whileRunning.length, namesIn('unpacked'), namesIn('leases')]).toEqual([2, [], []])
})

it('shares an unpacked copy between runtimes, such as the app and the CLI', async () => {
  const file = await fileOf('a,b\n1,2\n')
  const first = await unpacked(file)
  const versions = vi.spyOn(process, 'versions', 'get').mockReturnValue({ ...process.versions, v8: '99.0' })
  expect(await unpacked(file).finally(() => versions.mockRestore())).toEqual(first)
})

describe.skipIf(process.platform === 'win32')('a write that is cut short', () => {
  const rows = `a,b\n${Array.from({ length: 50_000 }, (_, row) => `${row},x\n`).join('')}`

  /** Opens a file, and runs `interrupt` in the main thread while the indexing thread is stuck in a draft. */
  function interrupted(file: FileRef, interrupt: string) {
    const preload = `
      const [fs, { BroadcastChannel, isMainThread }] = [require('node:fs'), require('node:worker_threads')]
      if (!isMainThread) fs.fsyncSync = () => { new BroadcastChannel('stuck').postMessage(0); for (;;); }
      require('node:module').syncBuiltinESMExports()`
    const script = `
      const [cancel, stuck] = [new AbortController(), new BroadcastChannel('stuck')]
      stuck.onmessage = () => (stuck.close(), ${interrupt})
      import('${built('formats/open.js')}')
        .then(({ openSource }) => openSource({ path: ${JSON.stringify(file.path)} }, { signal: cancel.signal }))
        .catch(({ code }) => (console.log(code), process.kill(process.pid, 'SIGKILL')))`
    const folder = scratchFolder({ 'preload.cjs': preload, 'open.cjs': script })
    return run(process.execPath, ['-r', path.join(folder, 'preload.cjs'), path.join(folder, 'open.cjs')])
  }

  it.each(['SIGINT', 'SIGTERM'])('by %s leaves no draft', async (signal) => {
    expect(interrupted(await fileOf(rows), `process.kill(process.pid, '${signal}')`).signal).toBe(signal)
    expect([existsSync(path.join(cache, 'drafts')), namesIn('drafts')]).toEqual([true, []])
  })

  it('by cancelling leaves no draft', async () => {
    expect(interrupted(await fileOf(rows), 'cancel.abort()').stdout).toBe('ABORTED\n')
    expect(namesIn('drafts')).toEqual([])
  })

  it('by SIGKILL spoils nothing, and its draft goes at the next opening', async () => {
    const file = await fileOf(rows)
    expect(interrupted(file, `process.kill(process.pid, 'SIGKILL')`).signal).toBe('SIGKILL')
    expect(namesIn('drafts')).toHaveLength(1)
    const text = await withBytes(await unpacked(file), async (source) => asBuffer(await source.read(0, source.size)))
    await tidyCache()
    expect([text.toString(), namesIn('drafts')]).toEqual([rows, []])
  })

  it('by a full disk still opens the dataset, and leaves nothing half written', async () => {
    const args = ['head', (await fileOf(rows)).path, '--start', '49999']
    const limited = run('sh', ['-c', 'ulimit -f 16 && exec "$@"', 'sh', process.execPath, cliPath, ...args])
    expect(limited).toMatchObject({ status: 0, stdout: expect.stringContaining('49999') as string })
    expect([...namesIn('unpacked'), ...namesIn('drafts')]).toEqual([])
    expect(runCli(args).stdout).toBe(limited.stdout)
  })
})
