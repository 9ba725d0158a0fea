import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { BatchscopeError } from '../errors/errors.js'
import type { ImagePreview } from '../inspect/preview/preview-types.js'
import { encodePng } from '../media/testing/png.js'
import { scratchFolder } from '../testing/environment.js'
import type { UntypedCaller } from './calls/call.js'
import { FIRST_BATCH, startClient, TRANSPORTS } from './testing/client.js'

const TABLES = { 'train.csv': 'x,label\n1,a\n2,b\n3,a\n', 'val.csv': 'x,label\n4,a\n5,b\n6,a\n7,b\n8,a\n' }

describe.each(Object.entries(TRANSPORTS))('the service %s', (_name, start) => {
  it('carries pictures, maps, big integers and events whole', async () => {
    const raster = {
      width: 5,
      height: 3,
      channels: 3 as const,
      pixels: Uint8Array.from({ length: 45 }, (_, at) => at * 37),
    }
    const folder = scratchFolder({ 'cats/0.png': encodePng(raster), 'dogs/0.png': encodePng(raster) })
    const client = await startClient({ start })
    const state = await client.open(folder)
    expect(client.events.at(-1)).toEqual({ kind: 'workspace', state })

    const request = { split: 'train', positions: [1], fields: ['image'], side: 64 }
    const [{ values }] = await client.call('browse.previews', request)
    expect((values[0] as ImagePreview).raster).toEqual(raster)
    const { counts } = await client.call('batches.classMix', { position: FIRST_BATCH, field: 'label' })
    expect(counts.map((count) => Object.fromEntries(count))).toEqual([{ 0: 1, 1: 1 }])

    await client.open(path.join(scratchFolder({ 'ids.csv': 'id\n9007199254740992\n9007199254740993\n' }), 'ids.csv'))
    const filters = [{ kind: 'range' as const, field: 'id', measure: 'value' as const, min: 9007199254740993n }]
    expect(await client.call('browse.query', { split: 'train', query: { filters } })).toMatchObject({ length: 1 })
  })

  it('reports progress until it is cancelled, and keeps the run that closing ends', async () => {
    const client = await startClient({ start })
    await client.open(scratchFolder(TABLES))
    const { goal } = await client.call('tune.load')
    const stop = new AbortController()
    await client.call('tune.live', goal, { signal: stop.signal, onProgress: () => stop.abort() })
    expect(stop.signal.aborted).toBe(true)

    await new Promise((resolve, reject) => {
      client.call('tune.live', goal, { onProgress: ({ assessment }) => assessment && resolve(0) }).catch(reject)
    })
    await client.close()
    const { data } = JSON.parse(readFileSync(path.join(client.dataFolder, 'runs.json'), 'utf8'))
    expect(data[0]).toMatchObject({ kind: 'live', split: 'train' })
    await expect(client.state()).rejects.toMatchObject({ code: 'CLOSED' })
  })

  it('refuses bad calls and writes inside the dataset, with coded errors', async () => {
    const client = await startClient({ start })
    const call = client.call as UntypedCaller
    await expect(call('constructor')).rejects.toThrow('no call named "constructor"')
    await expect(call('workspace.open', 7)).rejects.toBeInstanceOf(BatchscopeError)
    await expect(client.firstBatch()).rejects.toMatchObject({ code: 'CLOSED' })

    const folder = scratchFolder(TABLES)
    await client.open(folder)
    await client.call('health.scan')
    const file = path.join(folder, 'out')
    for (const [name, input] of [
      ['batches.write', { position: FIRST_BATCH, file }],
      ['health.write', { format: 'csv', file }],
      ['export.write', { target: 'node', folder: file, overwrite: true }],
    ] as const) {
      await expect(call(name, input)).rejects.toMatchObject({ code: 'USAGE', details: { path: file } })
    }
    expect(readdirSync(folder)).toEqual(Object.keys(TABLES))
  })

  it('runs a module only once it is allowed, and asks again when it changes', async () => {
    const module = path.join(scratchFolder({ 'op.mjs': 'export default (value) => value' }), 'op.mjs')
    const answers = [false, true, false]
    const client = await startClient({ start, consents: () => answers.shift()! })
    await client.open(scratchFolder(TABLES))
    await client.edit((config) => ({ ...config, transforms: { x: [{ op: 'module', path: module }] } }))
    const refused = { code: 'CONSENT_NEEDED', details: { path: module } }
    await expect(client.firstBatch()).rejects.toMatchObject(refused)
    await client.call('workspace.reviewModules')
    expect((await client.firstBatch()).size).toBe(3)

    writeFileSync(module, 'export default () => 0')
    await client.call('batches.rest')
    await expect(client.firstBatch()).rejects.toMatchObject(refused)
    expect(answers).toEqual([])
  })
})

it('shows val as it is derived, and neither the config nor an export trains on it', async () => {
  const client = await startClient()
  await client.open(scratchFolder({ ...TABLES, 'train.csv': `x,label\n${'1,a\n2,b\n'.repeat(16)}` }))
  const { config } = await client.edit((starting) => ({ ...starting, dropLast: true }))
  expect(config).toMatchObject({ sampler: { kind: 'shuffle' } })
  expect(config?.splits).toEqual({})
  await client.view('val')
  expect((await client.firstBatch()).samples.map(({ index }) => index)).toEqual([0, 1, 2, 3, 4])

  const folder = scratchFolder()
  expect(await client.call('export.write', { target: 'node', folder, overwrite: false })).toEqual([])
  expect(JSON.parse(readFileSync(path.join(folder, 'loader.json'), 'utf8')).dataset.split).toBe('train')
  expect(await client.call('export.write', { target: 'node', folder, overwrite: false })).toEqual(['loader.mjs'])

  const reopened = await client.open(config!.dataset.path)
  expect([reopened.viewedSplit, reopened.config]).toEqual(['val', config])
})

it('refuses batches while an override names no split, and still browses', async () => {
  const client = await startClient()
  await client.open(scratchFolder(TABLES))
  await client.edit((config) => ({ ...config, splits: { valid: { batchSize: 1 } } }))
  await expect(client.firstBatch()).rejects.toMatchObject({ details: { path: 'splits.valid' } })
  expect(await client.call('browse.find', { split: 'val', text: '1' })).toEqual({ index: 1, position: 1 })
})
