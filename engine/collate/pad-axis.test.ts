import { expect, it } from 'vitest'
import { parseSettings } from '../config/parse.js'
import type { Field } from '../dataset/sample.js'
import { planFields } from '../ops/pipeline/plan.js'
import { Tensor } from '../tensor/tensor.js'
import { collateField } from './collate.js'
import { positionalOrigin } from './stack.js'

const audio: Field = { name: 'audio', kind: 'audio', dtype: 'float32', shape: [null, null], sampleRate: 8000 }

function padding(shapes: number[][], padAxis?: number, field?: Field) {
  const values = shapes.map((shape) => Tensor.zeros('float32', shape))
  return () => collateField('x', values, positionalOrigin('x'), { kind: 'pad', padValue: 0, padAxis }, field)
}

it('never advises a padAxis that would leave another axis uneven', () => {
  const monoAndStereo = [
    [1, 5],
    [2, 7],
  ]
  expect(padding(monoAndStereo, undefined, audio)).toThrow(/channels\. Add a mono transform/)
  expect(padding(monoAndStereo, 0, audio)).toThrow('Remove "collate.padAxis"')
  expect(padding(monoAndStereo, 1)).toThrow(/padOrTrim transform with "axis": 0\.$/)
})

it('refuses a padAxis that no field has', () => {
  const planning = (padAxis: number) => () => planFields([audio], parseSettings({ collate: { kind: 'pad', padAxis } }))
  for (const axis of [5, 2, -3]) expect(planning(axis)).toThrow('use one from -2 to 1')
  expect(planning(-2)).not.toThrow()
})
