import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { beforeAll, describe, expect, it } from 'vitest'
import { python, runPython, scratchFolder } from '../../testing/environment.js'
import { decodeImage, sizeForRegions } from '../image.js'
import { withTurboJpeg } from '../native.js'
import type { Box, DecodedImage, ImageDecodeOptions, Size } from '../raster.js'
import { codeOf, damaged } from '../testing/damage.js'
import { cutJpeg } from './cut.js'

/** 4:4:4, 4:2:2, 4:2:0, grey, 4:4:0 */
const SUBSAMPLINGS = [0, 1, 2, 3, 4]
const EXACT = { jpeg: 'exact', exif: 'ignore' } as const

function noise(width: number, height: number, subsampling: number, quality = 80) {
  const pixels = Buffer.from(new Uint8Array(width * height * 3).map((_, at) => (at * at * 7) % 251))
  const options = { width, height, subsampling, quality }
  return withTurboJpeg((turbo) => turbo.compressSync(pixels, { ...options, format: turbo.FORMAT_RGB }))
}

function pixelsIn({ pixels, width }: DecodedImage, box: Box) {
  const rows = Array.from({ length: box.height }, (_, row) => {
    const start = 3 * ((box.top + row) * width + box.left)
    return Buffer.from(pixels.subarray(start, start + 3 * box.width))
  })
  return Buffer.concat(rows).toString('base64')
}

/** Cuts without an index and then with it, and holds the pixels to the whole image's. */
function expectSamePixels(
  bytes: Uint8Array,
  box: Box,
  options: ImageDecodeOptions = EXACT,
  whole = decodeImage(bytes, options),
) {
  const first = cutJpeg(bytes, whole, box)!
  const [made, index] = [Buffer.from(first.bytes), Buffer.from(first.index)]
  const { left, top, bytes: again } = cutJpeg(bytes, whole, box, index)!
  expect(again.equals(made)).toBe(true)
  const part = decodeImage(made, { ...options, onFlaw: expect.unreachable })
  expect(pixelsIn(part, { ...box, left: box.left - left, top: box.top - top })).toBe(pixelsIn(whole, box))
  expect(part.width * part.height).toBeLessThan((box.width + 40) * (box.height + 40))
}

/** A start, a length, and what is left after it. */
const span = fc.tuple(fc.nat(60), fc.integer({ min: 1, max: 40 }), fc.nat(40))

it.each(['exact', 'fast'] as const)(
  'cuts out the pixels of the whole image, decoded %s, under every subsampling',
  (jpeg) => {
    const coding = fc.tuple(fc.constantFrom(...SUBSAMPLINGS), fc.constantFrom(5, 80, 100))
    const same = fc.property(
      coding,
      span,
      span,
      ([subsampling, quality], [left, width, right], [top, height, below]) => {
        const bytes = noise(left + width + right, top + height + below, subsampling, quality)
        expectSamePixels(bytes, { left, top, width, height }, { ...EXACT, jpeg })
      },
    )
    fc.assert(same, { numRuns: 600, seed: 1 })
  },
)

function expectNoDamageHidden(originals: Uint8Array[], { width, height }: Size) {
  const box = { left: 37, top: 10, width: 20, height: 30 }
  const outcomes = new Set<boolean>()
  const alike = fc.property(damaged(originals), (bytes) => {
    let size: ReturnType<typeof sizeForRegions>
    if (codeOf(() => (size = sizeForRegions(bytes, EXACT))) || size?.width !== width || size.height !== height) return
    const cut = cutJpeg(bytes, size, box)
    const decodes = cut !== undefined && !codeOf(() => decodeImage(cut.bytes, EXACT))
    outcomes.add(decodes)
    if (decodes) expectSamePixels(bytes, box)
  })
  fc.assert(alike, { numRuns: 1000, seed: 1 })
  expect(outcomes.size).toBe(2)
}

it('cuts a damaged file only where the whole image decodes, and to the same pixels', () => {
  const originals = SUBSAMPLINGS.map((subsampling) => noise(90, 80, subsampling))
  expectNoDamageHidden(originals, { width: 90, height: 80 })
})

const WRITE_WITH_PILLOW = `
import itertools, sys
from PIL import Image
image = Image.merge("RGB", [Image.effect_mandelbrot((101, 83), (-2, -1, 1, 1), 40), *[Image.linear_gradient("L").resize((101, 83))] * 2])
for at, (mode, subsampling, blocks, quality) in enumerate(itertools.product(["RGB", "L"], [0, 2], [0, 1, 5], [30, 100])):
    name = f"{sys.argv[1]}/{at}.jpg"
    image.convert(mode).save(name, subsampling=subsampling, restart_marker_blocks=blocks, quality=quality, optimize=True)
    open(name + ".rgb", "wb").write(Image.open(name).convert("RGB").tobytes())
`

describe.skipIf(!python)('files with restarts, and with tables fitted to them', () => {
  const size = { width: 101, height: 83 }
  let files: { bytes: Buffer; pillows: DecodedImage }[]
  beforeAll(() => {
    const folder = scratchFolder()
    runPython(WRITE_WITH_PILLOW, [folder])
    const read = (name: string) => readFileSync(path.join(folder, name))
    files = readdirSync(folder)
      .filter((name) => name.endsWith('.jpg'))
      .map((name) => ({ bytes: read(name), pillows: { ...size, channels: 3, pixels: read(`${name}.rgb`) } }))
  })

  it("are cut to Pillow's pixels", () => {
    const same = fc.property(
      fc.constantFrom(...files),
      span,
      span,
      ({ bytes, pillows }, [left, width], [top, height]) =>
        expectSamePixels(bytes, { left, top, width, height: Math.min(height, size.height - top) }, EXACT, pillows),
    )
    fc.assert(same, { numRuns: 600, seed: 1 })
  })

  it('are cut, if damaged, only where the whole image decodes', () =>
    expectNoDamageHidden(
      files.map(({ bytes }) => bytes),
      size,
    ))
})
