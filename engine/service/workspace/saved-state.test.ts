import { utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import type { Config } from '../../config/schema.js'
import { scratchFolder } from '../../testing/environment.js'
import { startClient } from '../testing/client.js'
import { digestOf } from './preferences.js'

function tables() {
  const root = scratchFolder({
    'data/train.csv': 'x\n10\n11\n12\n',
    'data/val.csv': 'x\n20\n21\n',
    'loader.json': JSON.stringify({ version: 1, dataset: { path: 'data', exclude: ['val.csv#0'] } }),
  })
  const data = path.join(root, 'data')
  const rewrite = (...rows: number[]) => writeFileSync(path.join(data, 'train.csv'), `x\n${rows.join('\n')}\n`)
  return { data, file: path.join(root, 'loader.json'), rewrite }
}

const excluding = (exclude: string[]) => (config: Config) => ({ ...config, dataset: { ...config.dataset, exclude } })

describe('an exclusion made in the app', () => {
  it('stays with its row across a restart, and holds up opening once that row is gone', async () => {
    const { data, rewrite } = tables()
    const first = await startClient()
    await first.open(data)
    await first.edit((config) => ({ ...excluding(['train.csv#1'])(config), batchSize: 9 }))
    await first.close()

    rewrite(9, 10, 11, 12)
    const client = await startClient({ dataFolder: first.dataFolder })
    expect((await client.open(data)).config?.dataset.exclude).toEqual(['train.csv#2'])
    expect((await client.firstBatch()).samples.map(({ index }) => index).sort()).toEqual([0, 1, 3])

    rewrite(9, 10, 12)
    const { status } = await client.open(data)
    expect(status).toMatchObject({ error: { details: { path: 'dataset.exclude', key: 'train.csv#2' } } })
    await client.edit(excluding([]))
    await expect
      .poll(client.state, { timeout: 60_000 })
      .toMatchObject({ status: { phase: 'ready' }, config: { batchSize: 9 } })
  })

  it("is pinned, and a config file's own is left as it was written", async () => {
    const client = await startClient()
    const { config, startingConfig } = await client.open(tables().file)
    expect(config).toEqual(startingConfig)
    const edited = await client.edit(excluding(['val.csv#0', 'train.csv#1']))
    expect(Object.keys(edited.config!.dataset.excludeDigests!)).toEqual(['train.csv#1'])
  })
})

describe('what Batchscope 0.1 saved', () => {
  const settings = {
    seed: 3,
    decode: { jpeg: 'fast', exif: 'ignore' },
    transforms: {},
    follow: {},
    sampler: { kind: 'shuffle', shard: 'pad' },
    collate: { device: 'cpu', kind: 'stack', padValue: 0 },
    ...{ batchSize: 2, dropLast: false, workers: 2, prefetch: 4, cache: 'none' },
    ...{ onError: 'fail', maxSkipped: 100, timeoutMs: 120_000 },
    splits: { val: { sampler: { kind: 'sequential', shard: 'pad' } } },
  }
  const stored = (data: unknown) => JSON.stringify({ version: 1, data })

  function folderWithEdits(opened: string, data: string): string {
    const config = { version: 1, dataset: { path: data, split: 'val', exclude: ['train.csv#1'] }, ...settings }
    const origin = opened === data ? '' : '2fb34da49e420bf714e27593e1b97b06c06f4fe52398cf3e0fd7822c51496e2d'
    return scratchFolder({
      [`configs/${digestOf(opened).slice(0, 32)}.json`]: stored({ path: opened, origin, config }),
    })
  }

  it.each(['data', 'file'] as const)('keeps the edits of a %s, with the split on view taken out', async (kind) => {
    const paths = tables()
    const client = await startClient({ dataFolder: folderWithEdits(paths[kind], paths.data) })
    for (let opening = 0; opening < 2; opening++) {
      const { config, viewedSplit } = await client.open(paths[kind])
      expect(config).toMatchObject({ ...settings, dataset: { exclude: ['train.csv#1'] } })
      expect([config?.dataset.split, viewedSplit]).toEqual([undefined, 'val'])
      expect(config?.dataset.excludeDigests).toHaveProperty(['train.csv#1'])
    }
  })

  it('offers the edits of a dataset that has been renamed since', async () => {
    const { data } = tables()
    const client = await startClient({ dataFolder: folderWithEdits(`${data}-before`, `${data}-before`) })
    const dataset = { path: data, exclude: ['train.csv#1'] }
    expect((await client.open(data)).offer).toMatchObject({ kind: 'moved', config: { batchSize: 2, dataset } })
  })

  it('offers a config file that changed since', async () => {
    const { data, file } = tables()
    const client = await startClient({ dataFolder: folderWithEdits(file, data) })
    const later = new Date(Date.now() + 60_000)
    utimesSync(file, later, later)
    expect(await client.open(file)).toMatchObject({ config: { batchSize: 2 }, offer: { config: { batchSize: 32 } } })
  })

  it('keeps the recent paths, the allowed modules, the goal and the runs', async () => {
    const code = 'export default (value) => value'
    const module = path.join(scratchFolder({ 'op.mjs': code }), 'op.mjs')
    const goal = { flatOut: false, stepMs: 40, memoryGiB: 2, ranks: 2, budgetSeconds: 30 }
    const run = {
      ...{ id: 'a', at: '2026-01-02T03:04:05.000Z', kind: 'live', dataset: '/photos', split: 'train', stepMs: 0 },
      settings: { batchSize: 32, workers: 2, prefetch: 4, cache: 'none', device: 'cpu' },
      ...{ samplesPerSecond: 900, spread: [850, 950], waitShare: 1, cpuCores: 1.9, memoryBytes: 3e8 },
      stageMs: { read: 0.1, decode: 1.5, transform: 0.4, collate: 0.1 },
      ...{ conclusion: 'Decoding is the limit.', series: [[0.5, 900]] },
    }
    const dataFolder = scratchFolder({
      'settings.json': stored({ recent: ['/photos'], allowedModules: { [module]: digestOf(code) } }),
      'tune.json': stored({ goal }),
      'runs.json': stored([run]),
    })
    const client = await startClient({ dataFolder, consents: () => false })
    expect((await client.state()).recent).toEqual(['/photos'])
    expect(await client.call('tune.load')).toMatchObject({ goal })
    expect(await client.call('tune.runs')).toEqual([run])
    await client.open(tables().data)
    await client.edit((config) => ({ ...config, transforms: { x: [{ op: 'module', path: module }] } }))
    expect((await client.firstBatch()).size).toBe(3)
  })
})
