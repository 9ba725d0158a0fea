import { expect, it, onTestFinished } from 'vitest'
import { openLoader, type Config } from '../index.js'
import { epochIndices } from '../loader/testing/loaders.js'
import { scratchFolder } from '../testing/environment.js'
import { parseConfig } from './parse.js'
import { derivedKeys, isEvaluation, settingsFor, withScaleKept, withSettings } from './split-settings.js'

const source = { splits: { train: {}, val: {}, extra: {} } }
const folder = scratchFolder({ 'train.csv': 'x,label\n0,a\n1,b\n', 'val.csv': 'x,label\n0,a\n1,b\n2,a\n3,a\n4,a\n' })
const training: Config = {
  version: 1,
  dataset: { path: folder },
  sampler: { kind: 'classBalanced' },
  batchSize: 2,
  dropLast: true,
  workers: 0,
}
const flip = { op: 'randomHorizontalFlip' }
const config = parseConfig({ ...training, transforms: { image: [{ op: 'randomCrop', size: 8 }, flip] } })

async function valOnTwoRanks(changes: Partial<Config>) {
  const shares = [0, 1].map(async (rank) => {
    const loader = await openLoader({ ...training, ...changes }, { split: 'val', rank, worldSize: 2 })
    onTestFinished(() => loader.close())
    return epochIndices(loader)
  })
  return JSON.stringify(await Promise.all(shares))
}

it('tells evaluation splits by their names', () => {
  const evaluating = 'val valid Validation dev eval test test_sft validation_matched test.clean val2017 testA devtest'
  const others = 'train train_val trainval train_sft validated latest extra unsupervised'
  const names = `${evaluating} ${others}`.split(' ')
  expect(names.filter((name) => isEvaluation(config, name, source)).join(' ')).toBe(evaluating)
})

it("takes the config's own split, or a dataset's only one, for training", () => {
  const own = { ...config, dataset: { ...config.dataset, split: 'val' } }
  expect(settingsFor(own, 'val', source)).toEqual(settingsFor(config, 'train', source))
  expect(derivedKeys(config, 'test', { splits: { test: {} } })).toEqual([])
})

it('derives the keys that an evaluation split does not override', () => {
  expect(settingsFor(config, 'val', source).transforms).toEqual({ image: [{ op: 'centerCrop', size: 8 }] })
  expect(derivedKeys(config, 'val', source)).toEqual(['sampler', 'dropLast', 'transforms'])
  const overridden = parseConfig({ ...config, splits: { val: { transforms: { image: [flip] }, dropLast: true } } })
  expect(settingsFor(overridden, 'val', source)).toMatchObject({ transforms: { image: [flip] }, dropLast: true })
  expect(derivedKeys(overridden, 'val', source)).toEqual(['sampler'])
})

it('pads an overriding sampler only for training, or where it says so', () => {
  const shardOf = (split: string, shard?: string) =>
    settingsFor(parseConfig({ ...config, splits: { [split]: { sampler: { kind: 'shuffle', shard } } } }), split, source)
      .sampler.shard
  expect([shardOf('val'), shardOf('val', 'pad'), shardOf('extra')]).toEqual(['exact', 'pad', 'pad'])
})

it('gives each evaluation sample once and in order, in as many steps on every rank', async () => {
  expect(await valOnTwoRanks({})).toBe('[[[0,2],[4]],[[1],[3]]]')
})

it('refuses an override for a split that does not exist', async () => {
  await expect(valOnTwoRanks({ splits: { valid: { batchSize: 1 } } })).rejects.toMatchObject({
    code: 'CONFIG_INVALID',
    details: { path: 'splits.valid' },
    message: expect.stringContaining('train, val'),
  })
})

it("keeps any other split's edits from training, and edits training's keys where they are set", () => {
  const edited = withSettings(config, 'val', source, { dropLast: true, batchSize: 9, workers: 0 })
  expect(edited).toEqual({ ...config, splits: { val: { dropLast: true, batchSize: 9 } } })
  expect(withSettings(config, 'extra', source, { seed: 6 })).toEqual({ ...config, splits: { extra: { seed: 6 } } })
  const overridden = { ...config, splits: { train: { batchSize: 4 } } }
  expect(withSettings(overridden, 'train', source, { batchSize: 3, seed: 6 })).toEqual({
    ...config,
    seed: 6,
    splits: { train: { batchSize: 3 } },
  })
})

it('drops an override that is edited back to the derived value', () => {
  const { transforms, sampler, batchSize } = settingsFor(config, 'val', source)
  const changes = { transforms: {}, sampler: config.sampler, batchSize: 9 }
  const edited = withSettings(config, 'val', source, changes)
  expect(edited.splits.val).toEqual(changes)
  expect(withSettings(edited, 'val', source, { transforms, sampler, batchSize })).toEqual(config)
})

it('keeps the settings of a field named __proto__', () => {
  const transforms = JSON.parse('{ "__proto__": [{ "op": "cast", "dtype": "float32" }] }')
  const settings = settingsFor(parseConfig({ ...training, transforms }), 'val', source)
  expect(Object.keys(settings.transforms)).toEqual(['__proto__'])
})

it("changes an override's normalize with training's, unless it had its own", () => {
  const [old, now, own] = [0.5, 0.4, 0.3].map((mean) => ({ op: 'normalize', mean, std: 1 }))
  const crop = { op: 'centerCrop', size: 8 }
  const configOf = (train: object[], val: object[]) =>
    parseConfig({ ...training, transforms: { image: train }, splits: { val: { transforms: { image: val } } } })
  const edited = (before: object[], after: object[], val: object[]) =>
    withScaleKept(configOf(before, val), configOf(after, val)).splits.val.transforms!.image
  expect(edited([flip, old], [flip, now], [crop, old])).toEqual([crop, now])
  expect(edited([flip], [flip, now], [crop])).toEqual([crop, now])
  expect(edited([flip, old], [flip], [crop, old])).toEqual([crop])
  expect(edited([flip, old], [flip, now], [crop, own])).toEqual([crop, own])
})
