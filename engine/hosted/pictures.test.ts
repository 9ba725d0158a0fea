import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Tensor } from '../tensor/tensor.js'
import { fieldOf } from './fields.js'
import { pictureOf } from './pictures.js'

const [SIDE, PLANE] = [8, 64]
const channels = (min: number, max: number) =>
  fc.array(fc.double({ min, max, noNaN: true }), { minLength: 3, maxLength: 3 })

it('gives back the pixels that were normalised, whichever axis has the channels', () => {
  const pixels = fc.uint8Array({ minLength: 3 * PLANE, maxLength: 3 * PLANE }).map((levels) => levels.fill(0, 0, 1))
  fc.assert(
    fc.property(pixels, channels(0.3, 0.6), channels(0.1, 0.5), fc.boolean(), (levels, mean, std, last) => {
      const values = new Float32Array(levels.length)
      levels.forEach((level, at) => {
        const channel = Math.floor(at / PLANE)
        values[last ? 3 * (at % PLANE) + channel : at] = (level / 255 - mean[channel]) / std[channel]
      })
      const image = Tensor.wrap(values, last ? [SIDE, SIDE, 3] : [3, SIDE, SIDE])
      const picture = pictureOf(image, fieldOf('image', [image], { normalisations: [{ mean, std }] }))
      expect([picture.shape, picture.bytes]).toEqual([[3, SIDE, SIDE], levels])
    }),
    { seed: 1, numRuns: 50 },
  )
})

it('leaves alone a second picture that was not normalised', () => {
  const target = Tensor.wrap(new Float32Array(3 * PLANE).fill(0.2), [3, SIDE, SIDE])
  const field = fieldOf('target', [target], { normalisations: [{ mean: [0.5], std: [0.5] }] })
  expect(new Set(pictureOf(target, field).bytes)).toEqual(new Set([51]))
})
