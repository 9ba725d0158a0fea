import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { openDataset, type DataLoaderOptions } from '../../index.js'
import { scratchFolder } from '../../testing/environment.js'
import {
  AUGMENT,
  collect,
  counting,
  epochIndices,
  loaderOf,
  moduleFile,
  numbers,
  photoFolder,
} from '../testing/loaders.js'

const broken = Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 16, 1, 2])
const photos = await openDataset(
  photoFolder(10, 40, { 'cat/001.jpg': broken, 'dog/006.jpg': broken, 'dog/007.jpg': broken }),
)
const options: DataLoaderOptions = { transforms: { image: AUGMENT }, batchSize: 5 }

describe('an unreadable sample', () => {
  it.for([0, 2])('fails in its turn, naming the sample, file and stage, with %i workers', async (workers) => {
    const loader = loaderOf(photos, { ...options, batchSize: 1, workers })
    await expect(collect(loader)).rejects.toMatchObject({
      message: expect.stringContaining('Cannot decode field "image" of sample 1 (cat/001.jpg)'),
      details: { index: 1, key: 'cat/001.jpg', stage: 'decode' },
    })
    expect(loader.state().batch).toBe(1)
  })

  it('is skipped, counted and listed, and leaves the other samples as they were', async () => {
    const loader = loaderOf(photos, { ...options, onError: 'skip' })
    const batches = await collect(loader)
    expect(batches.map(({ __index__ }) => numbers(__index__))).toEqual([
      [0, 2, 3, 4],
      [5, 8, 9],
    ])
    expect(loader.skipped.map(({ key }) => key)).toEqual(['cat/001.jpg', 'dog/006.jpg', 'dog/007.jpg'])
    const whole = await collect(loaderOf(await openDataset(photoFolder(10)), { ...options, batchSize: 1 }))
    expect(numbers(batches[1].image)).toEqual([5, 8, 9].flatMap((index) => numbers(whole[index].image)))
  })

  it('stops skipping at the budget', async () => {
    await expect(collect(loaderOf(photos, { ...options, onError: 'skip', maxSkipped: 2 }))).rejects.toMatchObject({
      code: 'SKIP_BUDGET',
    })
  })

  it('never costs a step: a batch with nothing readable is an error', async () => {
    await expect(collect(loaderOf(photos, { ...options, onError: 'skip', batchSize: 2 }))).rejects.toThrow(
      /No sample in a batch.*dog\/006.jpg/,
    )
  })
})

it('names the samples whose shapes differ', async () => {
  await expect(collect(loaderOf(await openDataset(photoFolder(2))))).rejects.toThrow(
    'Cannot stack field "image": sample 1 (dog/001.jpg) is 3×45×47, sample 0 (cat/000.jpg) is 3×40×40.\n' +
      'Add a resize or crop transform, or use the pad collator.',
  )
})

const FAULTS = {
  throws: "setImmediate(() => { throw new Error('boom') }); await new Promise(() => {})",
  exits: 'process.exit(3)',
  spins: 'for (;;);',
  waits: 'await new Promise(() => {})',
}

/** Misbehaves on sample 5: the first time only, or always. */
function faulty(fault: keyof typeof FAULTS, once: boolean, workers = 2) {
  const marker = JSON.stringify(path.join(scratchFolder(), 'failed'))
  const file = moduleFile(`import fs from 'node:fs'
    export default async (x, { index }) => {
      if (index !== 5 || (${once} && fs.existsSync(${marker}))) return x
      fs.writeFileSync(${marker}, '')
      ${FAULTS[fault]}
    }`)
  const stalls = fault === 'spins' || fault === 'waits'
  return loaderOf(counting(16), {
    batchSize: 4,
    workers,
    timeoutMs: stalls ? 400 : 60_000,
    transforms: { x: [{ op: 'module', path: file }] },
  })
}

describe.for(Object.keys(FAULTS) as (keyof typeof FAULTS)[])('a worker that %s', (fault) => {
  it('is replaced, and its work is retried', async () => {
    const loader = faulty(fault, true)
    expect((await collect(loader)).flatMap(({ x }) => numbers(x))).toEqual([...Array(16).keys()])
    expect(loader.metrics().workerRestarts).toBeGreaterThan(0)
  })

  it('twice is an error that names the sample', async () => {
    await expect(collect(faulty(fault, false, 1))).rejects.toMatchObject({
      code: 'WORKER_FAILED',
      message: expect.stringContaining('transform stage of sample 5'),
    })
  })
})

it('does not hang on a promise that never settles in the calling thread', async () => {
  await expect(collect(faulty('waits', false, 0))).rejects.toThrow(/stalled.*sample 5/)
})

it.for([
  ['throw new Error("bad import")', /Cannot load the transform module.*bad import/],
  ['export const named = 1', /no default export/],
  ['process.exit(1)', /Workers keep failing/],
  ['export default () => { throw new Error("oops") }', /Cannot transform field "x" of sample 0: module: oops/],
  ['export default () => {}', /returned undefined/],
] as const)('explains a module that does `%s`', async ([source, message]) => {
  await expect(
    collect(loaderOf(counting(4), { transforms: { x: [{ op: 'module', path: moduleFile(source) }] } })),
  ).rejects.toThrow(message)
})

it('ends an iteration that a newer one has replaced', async () => {
  const loader = loaderOf(counting(8), { batchSize: 2 })
  const older = loader[Symbol.asyncIterator]()
  await older.next()
  expect(await epochIndices(loader)).toHaveLength(4)
  await expect(older.next()).rejects.toThrow(/newer iteration/)
})

it('refuses settings that cannot fit in memory, naming the one to lower', () => {
  vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', String(2 ** 30))
  onTestFinished(() => void vi.unstubAllEnvs())
  const sized = (size: number) => ({
    transforms: { image: [{ op: 'resize' as const, size: [size, size] as [number, number] }] },
  })
  expect(() => loaderOf(photos, { ...sized(2000), prefetch: 20 })).toThrow(/Lower "prefetch" to 7/)
  expect(() => loaderOf(photos, sized(9000))).toThrow(/Lower "batchSize"/)
  expect(() => loaderOf(photos, { workers: 100 })).toThrow(/Lower "workers"/)
  expect(() => loaderOf(photos, { cache: 'decoded', cacheBytes: 2 ** 31 })).toThrow(/Lower "cacheBytes"/)
})

it('replaces a worker that blocks between jobs', async () => {
  const blocked = path.join(scratchFolder({}), 'blocked')
  const file = moduleFile(`import fs from 'node:fs'
    function block() {
      fs.writeFileSync(${JSON.stringify(blocked)}, '')
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)
    }
    export default (value, { epoch }) => {
      if (epoch === 0) setImmediate(() => setImmediate(block))
      return value
    }`)
  const loader = loaderOf(counting(1), {
    workers: 1,
    timeoutMs: 500,
    transforms: { x: [{ op: 'module', path: file }] },
  })
  await collect(loader)
  await vi.waitUntil(() => existsSync(blocked), { timeout: 30_000 })
  expect(await epochIndices(loader)).toEqual([[0]])
  expect(loader.metrics().workerRestarts).toBeGreaterThan(0)
})

it('lets a starting worker finish its imports before it closes', async () => {
  const progress = path.join(scratchFolder({}), 'progress')
  const file = moduleFile(`import fs from 'node:fs'
    fs.writeFileSync(${JSON.stringify(progress)}, 'begun')
    await new Promise((resolve) => setTimeout(resolve, 300))
    fs.writeFileSync(${JSON.stringify(progress)}, 'done')
    export default (value) => value`)
  const loader = loaderOf(counting(1), { workers: 1, transforms: { x: [{ op: 'module', path: file }] } })
  const ended = collect(loader).catch(() => undefined)
  await vi.waitUntil(() => existsSync(progress), { timeout: 30_000 })
  await Promise.all([loader.close(), ended])
  expect(readFileSync(progress, 'utf8')).toBe('done')
})
