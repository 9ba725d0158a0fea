import { expect, it } from 'vitest'
import { parseConfig } from '../../../../engine/config/parse.js'
import type { Field } from '../../../../engine/dataset/sample.js'
import { rescalingOp } from './with-normalize.js'

const audio = { name: 'audio', kind: 'audio' } as Field
const normalize = { op: 'normalize', mean: 0, std: 1 }
const mel = { op: 'melSpectrogram' }
const pcm = { op: 'cast', dtype: 'int16' }

it.for<[object, string | undefined]>([
  [{ transforms: { audio: [{ op: 'mono' }, pcm] } }, undefined],
  [{ transforms: { audio: [normalize, mel] } }, undefined],
  [{ transforms: { audio: [mel, { op: 'timeMasking', timeMaskParam: 9 }] } }, 'melSpectrogram'],
  [{ transforms: { audio: [pcm, normalize] } }, 'cast'],
  [{ splits: { val: { transforms: { audio: [{ op: 'module', path: 'gain.mjs' }] } } } }, 'module'],
])('in %j, the op that keeps stored statistics from normalize is %s', ([settings, op]) => {
  expect(rescalingOp(parseConfig({ version: 1, dataset: { path: 'clips' }, ...settings }), audio)).toBe(op)
})
