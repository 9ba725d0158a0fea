import { expect, it } from 'vitest'
import { decodeSchema } from '../../dataset/options.js'
import type { Field } from '../../dataset/sample.js'
import { Tensor } from '../../tensor/tensor.js'
import { previewValue } from '../preview/preview.js'
import { overlayFields, withOverlay } from './overlay.js'

const decode = decodeSchema.parse({})
const photo: Field = { name: 'image', kind: 'image', dtype: 'uint8', shape: [3, null, null] }
const mask: Field = { ...photo, name: 'mask', mask: true }
const preview = previewValue(Tensor.zeros('uint8', [3, 2, 2]), photo, { decode, side: 64 })

it('draws a class mask over the only photo, without its background', () => {
  const fields = overlayFields(photo, [photo, mask], decode)
  expect(withOverlay(preview, fields, () => Tensor.from('int64', [0, 0, 0, 255], [1, 2, 2]))).toMatchObject({
    overlay: { objects: undefined, regions: [{ name: 'class 255', mask: 'M1 1H2V2H1V1Z' }] },
  })
  expect(overlayFields(mask, [photo, mask], decode)).toEqual([])
  expect(overlayFields(photo, [photo, { ...photo, name: 'after' }, mask], decode)).toEqual([])
})

it.each([
  [[0, 0, 2.5, 2], undefined],
  [[0, 0, 4, 2], 'outside the image'],
  [[2, 0, 1, 2], 'inverted'],
  [[1, 0, 1, 2], 'empty'],
  [[0, 0, NaN, 2], 'empty'],
])('marks the box %j as %s', (box, flaw) => {
  const boxes: Field = { ...photo, kind: 'tensor', objects: { of: 'image', holds: 'boxes', format: 'xyxy' } }
  const drawn = withOverlay(preview, [boxes], () => Tensor.from('float32', box, [1, 4]))
  expect(drawn.kind === 'image' && drawn.overlay?.objects?.map((object) => object.flaw)).toEqual([flaw])
})
