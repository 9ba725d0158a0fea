import { expect, it, onTestFinished, vi } from 'vitest'
import { parseConfig } from '../../config/parse.js'
import { resolvePaths } from '../../config/file.js'
import { buildExport } from '../../export/build.js'
import { tarFile, type TarMember } from '../../formats/testing/builders.js'
import { failureOf } from '../../formats/testing/datasets.js'
import { openLoader, type Config } from '../../index.js'
import { filesIn } from '../../storage/testing/files-in.js'
import { noise, standIn } from '../../storage/testing/stand-in.js'
import { scratchFolder } from '../../testing/environment.js'
import { judge } from '../../tune/measure/verdict.js'
import { runFlatOut } from '../../tune/search/flat-out.js'
import { tuneNetwork } from '../../tune/search/network.js'
import { SearchSession } from '../../tune/search/session.js'
import { openTarget } from '../../tune/target.js'
import { AUGMENT, collect, digest, photoFolder } from '../testing/loaders.js'

async function loaderAt(location: string, settings: Partial<Config> = {}, options = {}) {
  const loader = await openLoader(
    { version: 1, dataset: { path: location }, batchSize: 8, workers: 0, ...settings },
    options,
  )
  onTestFinished(() => loader.close())
  return loader
}

const folder = photoFolder(96)
const photos = { transforms: { image: AUGMENT }, sampler: { kind: 'shuffle' } } satisfies Partial<Config>
const epochOf = async (loader: Awaited<ReturnType<typeof loaderAt>>) => (await collect(loader)).map(digest)

it("gives a disk's batches with many requests in flight, each made once, and takes up a disk's state", async () => {
  const server = await standIn(filesIn(folder), { latencyMs: 20 })
  const local = await loaderAt(folder, photos)
  const expected = [await epochOf(local)]
  const state = local.state()
  expected.push(await epochOf(local))
  for (const [url, workers] of [
    ['s3://bucket', 1],
    [server.origin, 0],
  ] as const) {
    server.seen.length = server.mostAtOnce = 0
    const remote = await loaderAt(url, { ...photos, workers })
    expect(await epochOf(remote)).toEqual(expected[0])
    expect([server.seen.filter(({ bytes }) => bytes > 0).length, server.mostAtOnce > 12]).toEqual([96, true])
    server.seen.length = 0
    remote.loadState(state)
    expect([await epochOf(remote), server.seen]).toEqual([expected[1], []])
  }
})

it('merges the ranges of a shard, which two ranks read through a cache that is too small', async () => {
  const members = Array.from({ length: 200 }, (_, at): TarMember[] => [
    [`${at}.bin`, noise(20_000, at)],
    [`${at}.cls`, '1'],
  ]).flat()
  const shard = await tarFile(members)
  const server = await standIn({ 'a.tar': shard })
  const rankOf = (location: string, rank: number) => loaderAt(location, { batchSize: 25 }, { rank, worldSize: 2 })
  const bytesOf = async (loader: Awaited<ReturnType<typeof loaderAt>>) =>
    Buffer.concat((await collect(loader)).flatMap(({ bin }) => bin as Buffer[]))
  const loader = await loaderAt('s3://bucket/a.tar', { batchSize: 25 })
  vi.stubEnv('BATCHSCOPE_CACHE', scratchFolder())
  server.seen.length = 0
  expect(
    (await bytesOf(loader)).equals(
      Buffer.concat(members.filter((_, at) => at % 2 === 0).map(([, bytes]) => bytes as Buffer)),
    ),
  ).toBe(true)
  expect([server.seen.length <= 12, server.bytesSent <= shard.length]).toEqual([true, true])
  vi.stubEnv('BATCHSCOPE_MAX_CACHE', '2000000')
  const ranks = await Promise.all([0, 1].map(async (rank) => bytesOf(await rankOf('s3://bucket/a.tar', rank))))
  ranks.forEach((bytes, rank) =>
    expect(
      bytes.equals(Buffer.concat(members.filter((_, at) => at % 4 === 2 * rank).map(([, own]) => own as Buffer))),
    ).toBe(true),
  )
})

it('skips no sample for an outage or a changed object, and goes on once the server is back', async () => {
  const files = filesIn(folder)
  const server = await standIn(files)
  vi.stubEnv('BATCHSCOPE_RETRIES', '0')
  const loader = await loaderAt('s3://bucket', { ...photos, onError: 'skip' })
  server.intercept = (_, response) => Boolean(response.writeHead(502).end())
  expect(await failureOf(collect(loader))).toMatch(/^MACHINE_FAULT Cannot read s3:.*502/)
  server.intercept = undefined
  server.put({ 'dog/095.jpg': files['cat/000.jpg'] })
  expect(await failureOf(collect(loader))).toMatch(/^SOURCE_CHANGED .*095.jpg changed/)
  server.put(files)
  expect([(await collect(loader)).length, loader.skipped]).toEqual([12, []])
})

it('names the network, and keeps a secret out of exports and the cache', async () => {
  const server = await standIn(filesIn(folder))
  const dataset = { path: `${server.origin.replace('//', '//me:hunter2@')}/?token=hunter2` }
  const config = resolvePaths(
    parseConfig({ version: 1, dataset, ...photos, batchSize: 2, workers: 0, requests: 1 }),
    '.',
  )
  const target = await openTarget(config)
  const loader = await target.open(config, { refetch: true })
  onTestFinished(() => loader.close())
  server.latencyMs = 60
  const { summary } = await runFlatOut(loader, { warmUpMs: 0, windowMs: 300 })
  const sizes = {
    memoryBudget: 1,
    machineBytes: 1e12,
    loaderBytes: 0,
    fullCacheBytes: { encoded: 0, decoded: 0, shared: 0 },
    keptSamples: 96,
  }
  const verdict = judge(summary, { ...sizes, settings: loader.settings, stepMs: 0, cores: 2, firstEpoch: true })
  expect([verdict.bottleneck, verdict.nextStep.slice(0, 19)]).toEqual(['network', 'Raise requests to 4'])
  await loader.close()
  const [, json] = await buildExport(config, target.source, { target: 'node', folder: process.cwd() })
  expect(JSON.parse(json.text).dataset.path).toBe(`${server.origin.replace('//', '//***@')}/?token=***`)
  expect(Buffer.concat(Object.values(filesIn(process.env.BATCHSCOPE_CACHE!))).includes('hunter2')).toBe(false)
  expect(await failureOf(buildExport(config, target.source, { target: 'pytorch' }))).toMatch(
    /^EXPORT_UNSUPPORTED .*dataset.path/,
  )
})

it('names a network that is too slow for one batch of a trial', async () => {
  const server = await standIn(filesIn(folder))
  const target = await openTarget(parseConfig({ version: 1, dataset: { path: 's3://bucket' }, ...photos, workers: 1 }))
  vi.stubEnv('BATCHSCOPE_CACHE', scratchFolder())
  server.intercept = ({ url }, response) => {
    const { length } = server.files.get(url!.slice('/bucket/'.length))!
    response.writeHead(200, { 'content-length': length })
    const drip = setInterval(() => response.write('x'), 100)
    return Boolean(response.on('close', () => clearInterval(drip)))
  }
  // The time ends once the loader has shown bytes arriving twice, however long its threads take to start.
  const [time, totals] = [new AbortController(), new Set<number>()]
  const open: typeof target.open = async (...request) => {
    const loader = await target.open(...request)
    const metrics = loader.metrics.bind(loader)
    loader.metrics = () => {
      const now = metrics()
      if (now.startingWorkers === 0 && now.network!.bytes > 0 && totals.add(now.network!.bytes).size > 2) time.abort()
      return now
    }
    return loader
  }
  const result = await tuneNetwork(
    { ...target, open },
    new SearchSession(target, { signal: time.signal, budgetSeconds: 300 }),
  )
  expect(result).toMatchObject({ trials: [], isLimit: true })
  expect(result!.reason).toMatch(/^The network is the limit.* a second\. The link is full/)
})
