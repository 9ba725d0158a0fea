import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import { recolour } from './recolour.js'

const { fround } = Math

it("blends every level as Pillow's floats do, also by factors that all but tie", () => {
  const ratio = fc.tuple(fc.nat(600), fc.integer({ min: 1, max: 255 }), fc.integer({ min: -300, max: 300 }))
  const factors = ratio.map(([over, under, steps]) => fround(Math.abs(over / under + steps ** 3 * 2 ** -36)))
  const property = fc.property(factors, fc.nat(255), fc.integer({ min: 1, max: 900 }), (factor, level, count) => {
    // The repeated level moves the mean, which contrast blends with.
    const levels = Uint8Array.from({ length: 256 + count }, (_, at) => (at < 256 ? at : level))
    const mean = Math.floor(levels.reduce((sum, own) => sum + own, 0) / levels.length + 0.5)
    for (const kind of ['brightness', 'contrast'] as const) {
      const base = kind === 'contrast' ? mean : 0
      const expected = levels.map((own) => Math.max(0, Math.min(255, fround(base + fround(factor * (own - base))))))
      const picture = Picture.fromPlanes(new Tensor('uint8', [1, 1, levels.length], levels))
      expect(Buffer.compare(recolour(picture, [{ kind, factor }]).lend().bytes, expected)).toBe(0)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})
