import { expect, it } from 'vitest'
import { parseSettings } from '../config/parse.js'
import type { Field } from '../dataset/sample.js'
import { planMixing } from './batch/plan.js'
import { planFields } from './pipeline/plan.js'
import { recipesFor } from './recipes.js'
import { fixedOps } from './schemas.js'

const photo: Field = { name: 'image', kind: 'image', dtype: 'uint8', shape: [3, null, null] }
const label: Field = { name: 'label', kind: 'label', dtype: 'int64', shape: [], classes: ['a', 'b'] }
const mask: Field = { ...photo, name: 'mask', shape: [1, null, null], mask: true }
const objects = { of: 'image', holds: 'boxes', format: 'xyxy' } as const
const boxes: Field = { name: 'boxes', kind: 'tensor', dtype: 'float32', shape: [null, 4], objects }

it.for<[string, Field[]]>([
  ['Classification', [photo, label]],
  ['Classification', [{ ...photo, dtype: 'uint16', shape: [1, null, null] }]],
  ['Detection', [photo, boxes]],
  ['Segmentation', [photo, mask]],
])('offers recipes for %s that the loader takes, for training and evaluation', ([task, fields]) => {
  const recipes = recipesFor(fields[0], [], fields, {})
  expect(Object.keys(recipes)).toEqual([task])
  for (const { ops, batchOps, needsPadding } of recipes[task]) {
    for (const image of [ops, fixedOps(ops)]) {
      const settings = parseSettings({ transforms: { image }, batchTransforms: batchOps })
      const plans = planFields(fields, settings)
      expect(plans[0].output.dtype).toBe('float32')
      expect(plans[0].output.shape.includes(null)).toBe(needsPadding)
      expect(planMixing(plans, settings) !== undefined).toBe(batchOps.length > 0)
    }
  }
})

it('refuses a policy on an image that follows another, which would get none of its colours', () => {
  const ops = [{ op: 'randAugment' }]
  const settings = parseSettings({ transforms: { [photo.name]: ops, view: ops }, follow: { view: photo.name } })
  expect(() => planFields([photo, { ...photo, name: 'view' }], settings)).toThrow('not its colours')
})
