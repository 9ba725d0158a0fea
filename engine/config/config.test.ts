import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { projectRoot, scratchFolder } from '../testing/environment.js'
import { formatConfig, readConfigFile } from './file.js'
import { parseConfig } from './parse.js'

const minimal = { version: 1, dataset: { path: 'data' } }

it('fills in the defaults of version 1', () => {
  expect(parseConfig(minimal)).toEqual({
    version: 1,
    dataset: { path: 'data', exclude: [] },
    seed: 0,
    decode: { jpeg: 'exact', exif: 'auto', grey16: 'keep' },
    transforms: {},
    follow: {},
    sampler: { kind: 'sequential', shard: 'pad' },
    collate: { device: 'cpu', kind: 'stack', padValue: 0 },
    batchSize: 32,
    dropLast: false,
    prefetch: 4,
    cache: 'none',
    onError: 'fail',
    maxSkipped: 100,
    timeoutMs: 120_000,
    splits: {},
  })
})

it.for([
  [{ batch_size: 4 }, 'Unknown key "batch_size". Did you mean "batchSize"?'],
  [{ num_workers: 4 }, 'Did you mean "workers"?'],
  [{ dataset: { path: 'x', exlude: [] } }, 'Unknown key "dataset.exlude". Did you mean "exclude"?'],
  [{ splits: { val: { sampeler: {} } } }, 'Unknown key "splits.val.sampeler". Did you mean "sampler"?'],
  [{ transforms: { image: [{ op: 'resize', size: 3, interpolate: 'x' }] } }, 'Did you mean "interpolation"?'],
  [
    { transforms: { image: [{ op: 'RandomCrop' }] } },
    '"transforms.image[0].op" cannot be "RandomCrop". Did you mean "randomCrop"?',
  ],
  [{ transforms: { image: [{ op: 'resize' }] } }, '"transforms.image[0].size" is missing'],
  [{ batchSize: 0 }, '"batchSize" cannot be 0. It must be at least 1.'],
  [{ workers: '2' }, '"workers" cannot be "2". It must be a number.'],
  [{ prefetch: 1.5 }, 'It must be a whole number.'],
  [{ cache: 'ram' }, 'Use one of: none, encoded, decoded, shared.'],
  [{ collate: { kind: 'module' } }, '"collate.path" is needed'],
  [{ version: 2 }, 'Update Batchscope'],
  [{ version: undefined }, '"version" is missing. Set it to 1.'],
] as const)('explains %j', ([change, message]) => {
  expect(() => parseConfig({ ...minimal, ...change })).toThrow(
    expect.objectContaining({ code: 'CONFIG_INVALID', message: expect.stringContaining(message) }),
  )
})

it('reads paths relative to the file, however an editor saved it, and writes them back', async () => {
  const text = JSON.stringify({ ...minimal, transforms: { x: [{ op: 'module', path: '../op.mjs' }] } }, null, 1)
  const folder = scratchFolder({
    'bom.json': `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'wide.json': Buffer.from(`\ufeff${text}`, 'utf16le'),
  })
  const config = await readConfigFile(path.join(folder, 'bom.json'))
  expect(config.dataset.path).toBe(path.join(folder, 'data'))
  expect(await readConfigFile(path.join(folder, 'wide.json'))).toEqual(config)
  expect(JSON.parse(formatConfig(config, folder))).toEqual(parseConfig(JSON.parse(text)))
})

it('names the file and the line of broken JSON', async () => {
  const folder = scratchFolder({ 'loader.json': '{\n"version": 1,\n}' })
  await expect(readConfigFile(path.join(folder, 'loader.json'))).rejects.toThrow(/loader\.json: .*line 3/)
  await expect(readConfigFile(path.join(folder, 'none.json'))).rejects.toThrow(/none\.json: there is no such file/)
})

it('publishes a JSON Schema', () => {
  const schema = JSON.parse(readFileSync(path.join(projectRoot, 'dist/loader.schema.json'), 'utf8'))
  expect(schema).toMatchObject({
    required: ['version', 'dataset'],
    additionalProperties: false,
    properties: { batchSize: { default: 32 } },
  })
})
