import { execFile } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { tarFile } from '../../formats/testing/builders.js'
import { openDataset, subset, type DataLoaderOptions, type Dataset } from '../../index.js'
import { wavFile } from '../../media/testing/clips.js'
import { tidyCache } from '../../storage/cache/tidy.js'
import { standIn } from '../../storage/testing/stand-in.js'
import { scratchFolder } from '../../testing/environment.js'
import { AUGMENT, collect, digest, libraryUrl, loaderOf, photoFolder } from '../testing/loaders.js'

const COUNT = 12
/** Each photo has several pages, and all take about 700 KB. */
const [folder, otherFolder] = [photoFolder(COUNT, 128), photoFolder(COUNT, 128)]
const [photos, others] = [await openDataset(folder), await openDataset(otherFolder)]
const SETTINGS: DataLoaderOptions = { transforms: { image: AUGMENT }, shuffle: true, batchSize: 4, workers: 0 }

let root: string
beforeEach(() => {
  vi.stubEnv('BATCHSCOPE_CACHE', scratchFolder())
  vi.stubEnv('BATCHSCOPE_MAX_CACHE', undefined)
  root = path.join(process.env.BATCHSCOPE_CACHE!, 'decoded')
})

/** The stamps of files this new are not trusted, so their bytes are compared. An hour on, they are. */
function passHours(hours: number) {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + hours * 3_600_000)
  onTestFinished(() => clock.mockRestore())
}

const stored = () => readdirSync(root, { recursive: true, encoding: 'utf8' }).map((name) => path.join(root, name))
const entries = () => stored().filter((file) => /[\da-f]{32}[/\\][\da-f]{32}$/.test(file))
const bytesOnDisk = () => entries().reduce((sum, file) => sum + Math.ceil(statSync(file).size / 4096) * 4096, 0)

/** One epoch of a new loader, which must give the uncached batches. */
async function run(dataset: Dataset, options: DataLoaderOptions = {}) {
  const [plain, shared] = (['none', 'shared'] as const).map((cache) =>
    loaderOf(dataset, { ...SETTINGS, ...options, cache }),
  )
  const batches = []
  // Looking past the last batch would start on the next epoch, which would count too.
  for (let at = 0, iterator = shared[Symbol.asyncIterator](); at < shared.length; at++)
    batches.push(digest((await iterator.next()).value))
  const { cache, bytesRead } = shared.metrics()
  await shared.close()
  expect(batches).toEqual((await collect(plain)).map(digest))
  return { ...cache, bytesRead, warnings: shared.warnings }
}

async function rankProcess(rank: number, worldSize: number, prefix: string[] = []) {
  const options = { ...SETTINGS, rank, worldSize }
  const script = `const { DataLoader, openDataset } = await import(${JSON.stringify(libraryUrl)})
    const loader = new DataLoader(await openDataset(${JSON.stringify(folder)}), ${JSON.stringify({ ...options, cache: 'shared' })})
    for await (const { image } of loader) process.stdout.write(new Uint8Array(image.bytes))`
  const [command, ...args] = [...prefix, process.execPath, '--input-type=module', '-e', script]
  const { stdout } = await promisify(execFile)(command, args, { encoding: 'buffer' })
  const expected = await collect(loaderOf(photos, options))
  expect(stdout.equals(Buffer.concat(expected.map(({ image }) => (image as { bytes: Uint8Array }).bytes)))).toBe(true)
}

it('holds one copy for processes that fill it at once, and serves a later run from its start', async () => {
  await Promise.all([rankProcess(0, 2), rankProcess(1, 2), rankProcess(0, 1)])
  expect(entries()).toHaveLength(COUNT)
  expect(await run(photos, { seed: 5, workers: 1 })).toMatchObject({ misses: 0 })
})

it('reads no file whose stamp it knows, and decodes none that was only touched or is in another split', async () => {
  passHours(1)
  const whole = await run(others)
  const touched = path.join(otherFolder, 'dog/011.jpg')
  utimesSync(touched, 1000, 1000)
  const [afterTouch, again] = [await run(others), await run(subset(others, [11, 2, 5]))]
  expect([afterTouch.misses, again.misses]).toEqual([0, 0])
  expect(afterTouch.bytesRead).toBeGreaterThan(statSync(touched).size)
  expect(afterTouch.bytesRead).toBeLessThan(whole.bytesRead / 2)
  expect(again.bytesRead).toBeLessThan(1000)
})

describe('an entry is made anew', () => {
  it.for([0, 1])('in its place, for a file replaced with the same size and time %i h ago', async (hours) => {
    passHours(hours)
    const image = (level: number) => Buffer.concat([Buffer.from('P6 8 8 255\n'), Buffer.alloc(192, level)])
    const files = scratchFolder({ 'a/0.ppm': image(1), 'a/1.ppm': image(2), 'b/2.ppm': image(3) })
    const file = path.join(files, 'a/1.ppm')
    utimesSync(file, 1000, 1000)
    const dataset = await openDataset(files)
    await run(dataset)
    writeFileSync(file, image(9))
    utimesSync(file, 1000, 1000)
    expect(await run(dataset)).toMatchObject({ misses: 1, bytes: 3 * 4096 })
    expect(await run(dataset)).toMatchObject({ misses: 0 })
  })

  it('for other decode settings, and not for other transforms', async () => {
    await run(photos)
    expect(await run(photos, { decode: { jpeg: 'fast' } })).toMatchObject({ misses: COUNT })
    const padded = [{ op: 'randomCrop', size: 100, padding: 30 }, { op: 'grayscale' }] as const
    expect(await run(photos, { transforms: { image: [...padded] } })).toMatchObject({ misses: 0 })
  })

  it('where it is damaged, torn or gone', async () => {
    passHours(1)
    await run(photos)
    const [flipped, torn, empty, gone] = entries()
    // Every page, since a crop reads only some.
    const damaged = readFileSync(flipped).map((byte, at) => (at % 1000 === 999 ? ~byte : byte))
    writeFileSync(flipped, damaged)
    writeFileSync(torn, readFileSync(torn).subarray(0, 100))
    writeFileSync(empty, '')
    rmSync(gone)
    expect(await run(photos)).toMatchObject({ misses: 4 })
    expect(await run(photos, { seed: 1 })).toMatchObject({ misses: 0 })
  })
})

it('keeps the images of shards in a bucket', async () => {
  const photo = (name: string) => readFileSync(path.join(folder, 'cat', name))
  const shard = await tarFile([
    ['0.jpg', photo('000.jpg')],
    ['1.jpg', photo('001.jpg')],
  ])
  await standIn({ 'a.tar': shard })
  const dataset = await openDataset('s3://bucket/a.tar')
  await run(dataset, { transforms: { jpg: AUGMENT } })
  expect(await run(dataset, { transforms: { jpg: AUGMENT } })).toMatchObject({ misses: 0 })
})

it('keeps clips with their rates, and still refuses a mix that is not resampled', async () => {
  const tone = (rate: number) => wavFile(rate, 2, rate / 20, (frame) => Math.sin(frame) / 2)
  const clips = await openDataset(scratchFolder({ '0.wav': tone(8000), '1.wav': tone(8000), '2.wav': tone(16_000) }))
  const transforms = { audio: [{ op: 'resample' as const, rate: 8000 }] }
  passHours(1)
  await run(clips, { transforms })
  expect(await run(clips, { transforms })).toMatchObject({ misses: 0 })
  await expect(run(clips, { transforms: {} })).rejects.toMatchObject({ code: 'MEDIA_MIXED' })
})

describe('within its cap', () => {
  it.for(['cacheBytes', 'BATCHSCOPE_MAX_CACHE'])('of %s, a larger dataset keeps what it has', async (limit) => {
    const options = limit === 'cacheBytes' ? { cacheBytes: 400_000 } : {}
    if (!options.cacheBytes) vi.stubEnv(limit, '400000')
    await run(photos, options)
    await run(photos, { ...options, seed: 1 })
    const kept = entries()
    expect(kept.length).toBeGreaterThan(4)
    const { hits, bytes } = await run(photos, { ...options, seed: 2 })
    expect(hits).toBeGreaterThanOrEqual(kept.length)
    expect(entries()).toEqual(expect.arrayContaining(kept))
    expect(bytes).toBe(bytesOnDisk())
    expect(bytes).toBeLessThanOrEqual(400_000)
  })

  it('a dataset takes room from another only once that is closed, and no more than it needs', async () => {
    vi.stubEnv('BATCHSCOPE_MAX_CACHE', '1000000')
    const open = loaderOf(photos, { ...SETTINGS, cache: 'shared' })
    await collect(open)
    const held = entries()
    await run(others)
    expect(entries()).toEqual(expect.arrayContaining(held))
    await open.close()
    await run(others)
    expect(await run(others)).toMatchObject({ misses: 0 })
    expect(entries().length).toBeGreaterThan(COUNT + 1)
    expect(bytesOnDisk()).toBeLessThanOrEqual(1_000_000)
    vi.stubEnv('BATCHSCOPE_MAX_CACHE', '200000')
    await tidyCache()
    expect(bytesOnDisk()).toBeLessThanOrEqual(200_000)
  })

  it("another container's dataset keeps its room only while its lease is renewed", async () => {
    const { bytes } = await run(photos)
    writeFileSync(path.join(root, '../leases/0123456789ab-1'), readdirSync(root)[0])
    vi.stubEnv('BATCHSCOPE_MAX_CACHE', '0')
    await tidyCache()
    expect(bytesOnDisk()).toBe(bytes)
    passHours(1)
    await tidyCache()
    expect(bytesOnDisk()).toBe(0)
  })
})

describe.skipIf(process.platform === 'win32')('on the disk', () => {
  it('is closed to other users, and is not used in a folder of theirs', async () => {
    await run(photos)
    chmodSync(root, 0o777)
    await run(photos)
    expect([root, ...stored()].filter((file) => statSync(file).mode & 0o077)).toEqual([])
    const user = vi.spyOn(process, 'getuid').mockReturnValue(statSync(root).uid + 1)
    onTestFinished(() => user.mockRestore())
    expect(await run(photos)).toMatchObject({ hits: 0, warnings: [expect.stringMatching(/is another user's/)] })
  })

  it('leaves nothing half written where writes fail', async () => {
    await rankProcess(0, 1, ['sh', '-c', 'ulimit -f 16; exec "$@"', 'sh'])
    expect(entries()).toEqual([])
    expect((await run(photos)).bytes).toBe(bytesOnDisk())
  })

  it('only warns where its folder cannot be made', async () => {
    writeFileSync(root, '')
    expect((await run(photos)).warnings).toEqual([expect.stringMatching(/cannot be filled.*BATCHSCOPE_CACHE/)])
  })
})
