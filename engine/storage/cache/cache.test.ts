import { readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { asBuffer } from '../../runtime/memory.js'
import { cliPath, projectRoot, run, runCli, scratchFolder } from '../../testing/environment.js'
import { cachedIndex } from './index-cache.js'
import { findFile, withBytes } from '../storage.js'
import { unpacked } from './unpack.js'

let cache: string
beforeEach(() => void vi.stubEnv('BATCHSCOPE_CACHE', (cache = scratchFolder())))
afterEach(() => void vi.unstubAllEnvs().useRealTimers())

const fileOf = (text: string) => findFile(path.join(scratchFolder({ 'a.csv.gz': gzipSync(text) }), 'a.csv.gz'))!
const namesIn = (folder: string) => readdirSync(path.join(cache, folder))
const drafts = () => [...namesIn('unpacked/partial'), ...namesIn('indexes').filter((name) => name.endsWith('.tmp'))]
const passDays = (days: number) => vi.setSystemTime(Date.now() + days * 86_400_000)
const growCache = () => cachedIndex({ kind: 'test-1', files: [fileOf('')] }, () => 0)

it('expires what has gone unused for 30 days, and nothing else', async () => {
  const [used, unused] = [fileOf('used'), fileOf('unused')]
  const [usedCopy, unusedCopy] = [await unpacked(used), await unpacked(unused)]
  const [first, second] = namesIn('indexes')
  for (const folder of ['indexes', 'unpacked']) writeFileSync(path.join(cache, folder, 'notes.txt'), '')
  passDays(29)
  await growCache()
  expect(namesIn('indexes')).toEqual(expect.arrayContaining([first, second]))
  await unpacked(used)
  passDays(2)
  await growCache()

  expect(findFile((unusedCopy.content as { path: string }).path)).toBeUndefined()
  expect(namesIn('indexes').filter((name) => name.startsWith('unpacked'))).toHaveLength(1)
  expect(await unpacked(used)).toEqual(usedCopy)
  for (const folder of ['indexes', 'unpacked']) expect(namesIn(folder)).toContain('notes.txt')
})

it('shares an unpacked copy between runtimes, such as the app and the CLI', async () => {
  const file = fileOf('a,b\n1,2\n')
  const first = await unpacked(file)
  const versions = vi.spyOn(process, 'versions', 'get').mockReturnValue({ ...process.versions, v8: '99.0' })
  expect(await unpacked(file).finally(() => versions.mockRestore())).toEqual(first)
})

describe.skipIf(process.platform === 'win32')('a write that is cut short', () => {
  const rows = `a,b\n${Array.from({ length: 50_000 }, (_, row) => `${row},x\n`).join('')}`

  it.each([
    ['an unpacked copy', 'fs'],
    ['an index', 'fs.promises'],
  ])('by a kill spoils nothing, and the draft of %s goes later', async (_what, owner) => {
    const [earlier, file] = [fileOf('earlier'), fileOf(rows)]
    const earlierCopy = await unpacked(earlier)
    const module = pathToFileURL(path.join(projectRoot, 'dist/engine/storage/unpack.js'))
    const script = `
      const kill = (file) => (fs.writeSync(file.fd ?? file, 'part'), process.kill(process.pid, 'SIGKILL'))
      Object.assign(${owner}, { writeFile: kill, writeFileSync: kill })
      require('node:module').syncBuiltinESMExports()
      import('${module.href}').then(({ unpacked }) => unpacked(${JSON.stringify(file)}))`
    expect(run(process.execPath, ['-e', script]).signal).toBe('SIGKILL')

    expect(await unpacked(earlier)).toEqual(earlierCopy)
    const text = await withBytes(await unpacked(file), async (source) => asBuffer(await source.read(0, source.size)))
    expect(text.toString()).toBe(rows)
    expect(drafts()).toHaveLength(1)
    passDays(1)
    await growCache()
    expect(drafts()).toEqual([])
  })

  it('by a full disk still opens the dataset, and leaves nothing half written', () => {
    const args = ['head', fileOf(rows).path, '--start', '49999']
    const limited = run('sh', ['-c', 'ulimit -f 16 && exec "$@"', 'sh', process.execPath, cliPath, ...args])
    expect(limited).toMatchObject({ status: 0, stdout: expect.stringContaining('49999') as string })
    expect([...namesIn('unpacked'), ...drafts()]).toEqual(['partial'])
    expect(runCli(args).stdout).toBe(limited.stdout)
  })
})
