import fc from 'fast-check'
import { expect, it } from 'vitest'
import { decodeImage, probeImage } from '../image.js'
import { decodeWithLibrary } from '../library.js'
import { withNativeImage } from '../native.js'
import { codeOf } from '../testing/damage.js'
import { webpLibrary } from './libwebp.js'

/** Lossless where no quality is given. */
function noise(width: number, height: number, quality?: number): Buffer {
  return withNativeImage(({ Transformer }) => {
    const rgba = new Uint8Array(width * height * 4).map((_, at) => (at % 4 === 3 ? 255 : (at * at) % 251))
    const picture = Transformer.fromRgbaPixels(rgba, width, height)
    return quality ? picture.webpSync(quality) : picture.webpLosslessSync()
  })
}

it.runIf(process.platform !== 'win32')('reaches libwebp', () => {
  expect(webpLibrary()).toBeDefined()
})

const OPTIONS = { jpeg: 'exact', exif: 'ignore' } as const

it('gives the pixels that a system without libwebp gets', () => {
  const side = fc.integer({ min: 1, max: 70 })
  const alike = fc.property(side, side, fc.integer({ min: 1, max: 100 }), (width, height, quality) => {
    const bytes = noise(width, height, quality)
    const { values } = decodeWithLibrary('WebP', bytes, { width, height, bitDepth: 8 })
    expect(Buffer.compare(decodeImage(bytes, OPTIONS).pixels as Uint8Array, values as Uint8Array)).toBe(0)
  })
  fc.assert(alike, { seed: 1, numRuns: 100 })
})

it('refuses the damaged files that a system without libwebp does, and no others', () => {
  const originals = [5, 50, 95, undefined].map((quality) => noise(37, 21, quality))
  const outcomes = new Set<string | undefined>()
  const place = fc.oneof(fc.nat(15), fc.nat())
  const alike = fc.property(fc.constantFrom(...originals), place, fc.nat(7), (original, at, bit) => {
    const bytes = Buffer.from(original)
    bytes[20 + (at % (bytes.length - 20))] ^= 1 << bit
    let info: ReturnType<typeof probeImage> | undefined
    if (codeOf(() => (info = probeImage(bytes, 'ignore'))) || info!.width * info!.height > 10_000) return
    const code = codeOf(() => decodeWithLibrary('WebP', bytes, info!))
    outcomes.add(code)
    expect(codeOf(() => decodeImage(bytes, OPTIONS))).toBe(code)
  })
  fc.assert(alike, { seed: 1, numRuns: 2000 })
  expect([...outcomes]).toEqual(expect.arrayContaining([undefined, 'DATA_CORRUPT']))
})
