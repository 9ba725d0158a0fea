import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { asBuffer } from '../runtime/memory.js'
import { scratchFolder } from '../testing/environment.js'
import { failureOf, selfNamed } from '../formats/testing/datasets.js'
import type { FileRef } from './file-ref.js'
import { cachedIndex } from './cache/index-cache.js'
import { findFile, openBytes, withBytes } from './storage.js'
import { unpacked } from './cache/unpack.js'

let cache: string
beforeEach(() => void vi.stubEnv('BATCHSCOPE_CACHE', (cache = scratchFolder())))
afterEach(() => void vi.unstubAllEnvs())

const fileOf = async (content: string | Uint8Array) =>
  (await findFile(path.join(scratchFolder({ file: content }), 'file')))!
const textOf = (file: FileRef) =>
  withBytes(file, async (source) => asBuffer(await source.read(0, source.size)).toString())
/** Permissions do not stop root, but nobody can make a folder inside a file. */
const blockCache = () => vi.stubEnv('BATCHSCOPE_CACHE', path.join(scratchFolder({ file: '' }), 'file/cache'))

describe('byte sources', () => {
  it('refuses a range past the end before allocating it', async () => {
    const source = openBytes(await fileOf('abc'))
    expect(() => source.read(1, 2 ** 50)).toThrow(/truncated \(it has 3 bytes/)
  })

  it('notices a file that changed, even while it is open, or vanished', async () => {
    const file = await fileOf('abc')
    const source = openBytes(file)
    expect([...(await source.read(1, 1))]).toEqual([98])
    writeFileSync(file.path, 'xyz')
    utimesSync(file.path, 1, 1)
    expect(() => source.read(1, 1)).toThrow(/file changed after the dataset was opened/)
    source.close()
    renameSync(file.path, `${file.path}.old`)
    expect(await failureOf(textOf(file))).toMatch(/^SOURCE_CHANGED .*moved or deleted/)
  })

  it.runIf(process.platform === 'linux')('keeps few descriptors open, however many files are read', async () => {
    const names = Array.from({ length: 100 }, (_, at) => `${at}`)
    const folder = scratchFolder(selfNamed(...names))
    const sources = await Promise.all(names.map(async (name) => openBytes((await findFile(path.join(folder, name)))!)))
    const before = readdirSync('/proc/self/fd').length
    for (const source of [...sources, ...sources]) {
      expect(asBuffer(await source.read(0, source.size)).toString()).toBe(path.basename(source.name))
    }
    expect(readdirSync('/proc/self/fd').length - before).toBeLessThan(30)
    for (const source of sources) source.close()
  })
})

describe('the index cache', () => {
  function indexer() {
    const location = path.join(scratchFolder({ file: 'abc' }), 'file')
    const build = vi.fn(() => ({ offsets: [Float64Array.from(readFileSync(location))] }))
    const load = async (options?: unknown) =>
      (await cachedIndex({ kind: 'test-1', files: [(await findFile(location))!], options }, build)).offsets[0]
    return { location, build, load }
  }

  it('builds once for each set of options, into shared memory', async () => {
    const { build, load } = indexer()
    for (const offsets of [await load(), await load(), await load({ other: true })]) {
      expect(offsets).toEqual(Float64Array.of(97, 98, 99))
      expect(offsets.buffer).toBeInstanceOf(SharedArrayBuffer)
    }
    expect(build).toHaveBeenCalledTimes(2)
  })

  it('rebuilds after a change that keeps the size and the time', async () => {
    const { location, load } = indexer()
    utimesSync(location, 5, 5)
    await load()
    const { ctimeMs } = statSync(location)
    while (statSync(location).ctimeMs === ctimeMs) {
      writeFileSync(location, 'xyz')
      utimesSync(location, 5, 5)
    }
    expect([...(await load())]).toEqual([120, 121, 122])
  })

  it('rebuilds an index that is cut short or has any byte changed', async () => {
    const { build, load } = indexer()
    await load()
    const stored = path.join(cache, 'indexes', readdirSync(path.join(cache, 'indexes'))[0])
    const sound = readFileSync(stored)
    for (let at = 0; at < sound.length; at++) {
      writeFileSync(stored, at % 2 ? sound.subarray(0, at) : sound.map((byte, place) => byte ^ Number(place === at)))
      expect([...(await load())]).toEqual([97, 98, 99])
    }
    expect(build).toHaveBeenCalledTimes(1 + sound.length)
  })

  it('works without a cache folder', async () => {
    blockCache()
    expect([...(await indexer().load())]).toEqual([97, 98, 99])
  })
})

describe('gzip', () => {
  const text = Array.from({ length: 400_000 }, (_, at) => at).join()
  const packed = gzipSync(text, { level: 1 })

  it('unpacks once, and again when the copy is damaged', async () => {
    const file = await fileOf(packed)
    const copy = await unpacked(file)
    expect(await unpacked(file)).toEqual(copy)
    writeFileSync((copy.content as { path: string }).path, 'damaged')
    expect(await textOf(await unpacked(file))).toBe(text)
  })

  it('keeps reading a copy that another process has made again', async () => {
    const file = await fileOf(gzipSync('text'))
    const first = await unpacked(file)
    rmSync(`${(first.content as { path: string }).path}.used`)
    expect((await unpacked(file)).revision).not.toBe(first.revision)
    expect(await textOf(first)).toBe('text')
  })

  it('reads every member of a file that has several', async () => {
    expect(await textOf(await unpacked(await fileOf(Buffer.concat([gzipSync('a'), gzipSync('b')]))))).toBe('ab')
  })

  it('unpacks into memory without a cache folder', async () => {
    blockCache()
    const copy = await unpacked(await fileOf(packed))
    expect(await textOf(copy)).toBe(text)
    expect(asBuffer(await openBytes(copy).read(2 ** 20 - 5, 10)).toString()).toBe(text.slice(2 ** 20 - 5, 2 ** 20 + 5))
  })

  it('refuses a truncated, damaged or oversized stream, and leaves no part behind', async () => {
    expect(await failureOf(unpacked(await fileOf(packed.subarray(0, 1000))))).toMatch(/^DATA_TRUNCATED/)
    expect(await failureOf(unpacked(await fileOf(Buffer.from(packed).fill(0, packed.length - 8))))).toMatch(
      /^DATA_CORRUPT/,
    )
    vi.stubEnv('BATCHSCOPE_MAX_UNPACKED', '1000')
    expect(await failureOf(unpacked(await fileOf(packed)))).toMatch(/^LIMIT_EXCEEDED .*limit of 1000 B/)
    expect([readdirSync(cache), readdirSync(path.join(cache, 'drafts'))]).toEqual([['drafts', 'leases'], []])
  })
})
