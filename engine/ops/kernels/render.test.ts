import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Generator } from '../../sampling/generator.js'
import { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import type { Step } from '../picture/step.js'
import { renderPlain } from '../picture/render-plain.js'
import { axisTaps, WEIGHT_BITS, type Taps } from '../picture/taps.js'
import { kernelInput } from './memory.js'
import { renderLevels } from './render.js'

const side = fc.integer({ min: 1, max: 70 })
const offset = fc.integer({ min: -6, max: 20 })
const mode = fc.constantFrom('constant' as const, 'edge' as const, 'reflect' as const, 'symmetric' as const)
const step: fc.Arbitrary<Step> = fc.oneof(
  fc.record({ kind: fc.constant('crop' as const), left: offset, top: offset, width: side, height: side, mode }),
  fc.record({ kind: fc.constant('flip' as const), axis: fc.constantFrom('x' as const, 'y' as const) }),
)
const resize = fc.record({
  kind: fc.constant('resize' as const),
  width: side,
  height: side,
  filter: fc.constantFrom('bilinear' as const, 'bicubic' as const, 'nearest' as const),
})

it('matches the plain version, step by step, wherever its input lies', () => {
  const steps = fc
    .tuple(fc.array(step, { maxLength: 2 }), resize, fc.array(step, { maxLength: 2 }))
    .map((parts) => parts.flat())
  const property = fc.property(
    side,
    side,
    fc.constantFrom(1 as const, 3 as const),
    fc.boolean(),
    steps,
    (width, height, channels, inPlace, chain) => {
      const random = new Generator(width)
      const interleaved = new Uint8Array(width * height * channels).map(() => random.below(256))
      const area = width * height
      let expected: Tensor = new Tensor(
        'uint8',
        [channels, height, width],
        interleaved.map((_, at) => interleaved[(at % area) * channels + Math.floor(at / area)]),
      )
      for (const one of chain) expected = renderPlain(expected, Picture.fromTensor(expected).withStep(one).geometry)

      const pixels = inPlace ? kernelInput(interleaved.length) : new Uint8Array(interleaved.length)
      pixels.set(interleaved)
      const actual = chain
        .reduce((picture, one) => picture.withStep(one), Picture.fromRaster({ width, height, channels, pixels }))
        .toTensor()
      expect(actual.shape).toEqual(expected.shape)
      const worst = actual.bytes.reduce((most, level, at) => Math.max(most, Math.abs(level - expected.bytes[at])), 0)
      // Bicubic weights overshoot, so a level's difference after the first pass can grow in the second.
      const allowed = { nearest: 0, bilinear: 1, bicubic: 2 }[chain.find((one) => one.kind === 'resize')!.filter]
      expect(worst).toBeLessThanOrEqual(allowed)
    },
  )
  fc.assert(property, { seed: 4, numRuns: 400 })
})

function weighed({ count, starts, weights }: Taps, output: number, levelAt: (position: number) => number): number {
  let sum = 1 << (WEIGHT_BITS - 1)
  for (let tap = 0; tap < count; tap++) {
    const weight = weights[output * count + tap]
    if (weight) sum += weight * levelAt(starts[output] + tap)
  }
  return Math.max(0, Math.min(255, sum >> WEIGHT_BITS))
}

it('gives exactly the sums of its taps, as levels and normalised', () => {
  const affine = { scale: [0.017, -2, 1 / 255].map(Math.fround), bias: [-2.1, 0.3, 0].map(Math.fround) }
  const exact = fc.property(side, side, fc.boolean(), resize, (width, height, interleaved, step) => {
    const random = new Generator(width)
    const pixels = new Uint8Array(3 * width * height).map(() => (random.below(2) ? 255 : random.below(64)))
    const image = { pixels, width, height, channels: 3, interleaved }
    const { geometry } = Picture.outline(image).withStep(step)
    const [across, down] = [axisTaps(geometry.x), axisTaps(geometry.y)]
    const area = step.width * step.height
    const levels = new Uint8Array(3 * area).map((_, at) => {
      const plane = Math.floor(at / area)
      const levelAt = (x: number, y: number) =>
        pixels[interleaved ? 3 * (y * width + x) + plane : (plane * height + y) * width + x]
      return weighed(down, Math.floor((at % area) / step.width), (y) =>
        weighed(across, at % step.width, (x) => levelAt(x, y)),
      )
    })
    const floats = Float32Array.from(levels, (level, at) => {
      const plane = Math.floor(at / area)
      return Math.fround(level * affine.scale[plane]) + affine.bias[plane]
    })
    expect(Buffer.compare(renderLevels(image, geometry), levels)).toBe(0)
    expect(Buffer.compare(renderLevels(image, geometry, affine), new Uint8Array(floats.buffer))).toBe(0)
  })
  fc.assert(exact, { seed: 1, numRuns: 200 })
})

it('keeps an input that lies in its memory when that memory has to grow', () => {
  const pixels = kernelInput(30 * 30 * 3).fill(77)
  const picture = Picture.fromRaster({ width: 30, height: 30, channels: 3, pixels })
  const { bytes } = picture.withStep({ kind: 'resize', width: 2000, height: 1500, filter: 'bicubic' }).toTensor()
  expect(new Set(bytes)).toEqual(new Set([77]))
})
