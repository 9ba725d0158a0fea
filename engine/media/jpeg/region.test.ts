import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { decodeImage, sizeForRegions } from '../image.js'
import { withTurboJpeg } from '../native.js'
import type { Box, DecodedImage } from '../raster.js'
import { codeOf, damaged } from '../testing/damage.js'
import { decodeNatively } from './turbo.js'

/** 4:4:4, 4:2:2, 4:2:0, grey, 4:4:0 */
const SUBSAMPLINGS = [0, 1, 2, 3, 4]

function noise(width: number, height: number, subsampling: number) {
  const pixels = Buffer.from(new Uint8Array(width * height * 3).map((_, at) => (at * at * 7) % 251))
  return withTurboJpeg((turbo) => turbo.compressSync(pixels, { width, height, subsampling, format: turbo.FORMAT_RGB }))
}

function pixelsIn({ left = 0, top = 0, ...raster }: DecodedImage, box: Box) {
  const rows = Array.from({ length: box.height }, (_, row) => {
    const start = 3 * ((box.top - top + row) * raster.width + box.left - left)
    return Buffer.from(raster.pixels.subarray(start, start + 3 * box.width))
  })
  return Buffer.concat(rows).toString('hex')
}

/** A start, a length, and what is left after it. */
const span = fc.tuple(fc.nat(40), fc.integer({ min: 1, max: 40 }), fc.nat(40))

describe.runIf(process.platform === 'linux').each(['exact', 'fast'] as const)(
  'a region of a JPEG, decoded %s',
  (jpeg) => {
    const options = { jpeg, exif: 'ignore' } as const
    const whole = (bytes: Uint8Array) => decodeImage(bytes, options)

    it('has the pixels of the whole image, under every subsampling', () => {
      const same = fc.property(fc.constantFrom(...SUBSAMPLINGS), span, span, (subsampling, across, down) => {
        const [[left, width, right], [top, height, below]] = [across, down]
        const bytes = noise(left + width + right, top + height + below, subsampling)
        const box = { left, top, width, height }
        const region = decodeImage(bytes, { ...options, region: box })
        expect(region.height).toBe(height)
        expect(pixelsIn(region, box)).toBe(pixelsIn(whole(bytes), box))
      })
      fc.assert(same, { numRuns: 1000, seed: 1 })
    })

    it('that reaches the bottom decodes only where the whole image does, and to the same pixels', () => {
      const box = { left: 37, top: 50, width: 20, height: 30 }
      const outcomes = new Set<boolean>()
      const alike = fc.property(damaged(SUBSAMPLINGS.map((subsampling) => noise(90, 80, subsampling))), (bytes) => {
        let size: ReturnType<typeof sizeForRegions>
        if (codeOf(() => (size = sizeForRegions(bytes, options))) || size?.width !== 90 || size.height !== 80) return
        const region = decodeNatively(bytes, size, { jpeg, region: box })
        outcomes.add(region !== undefined)
        if (region) expect(pixelsIn(region, box)).toBe(pixelsIn(whole(bytes), box))
      })
      fc.assert(alike, { numRuns: 1000, seed: 1 })
      expect(outcomes.size).toBe(2)
    })
  },
)
