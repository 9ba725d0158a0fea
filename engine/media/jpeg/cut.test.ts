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
import { readScan } from './scan.js'

/** 4:4:4, 4:2:2, 4:2:0, grey, 4:4:0 */
const SUBSAMPLINGS = [0, 1, 2, 3, 4]
const EXACT = { jpeg: 'exact', exif: 'ignore' } as const
const INDEX_ROOM = 4096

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
  const first = cutJpeg(bytes, whole, box, INDEX_ROOM)!
  const [made, index] = [Buffer.from(first.bytes), Buffer.from(first.index!)]
  const { left, top, ...again } = cutJpeg(bytes, whole, box, INDEX_ROOM, index)!
  expect([again.bytes.equals(made), again.index]).toEqual([true, undefined])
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

it('makes the same cut with an index of any density, which fits its room', () => {
  const size = { width: 120, height: 140 }
  const originals = SUBSAMPLINGS.map((subsampling) => noise(size.width, size.height, subsampling, 100))
  const room = fc.integer({ min: 24, max: 2000 })
  const same = fc.property(
    fc.constantFrom(...originals),
    room,
    span,
    span,
    (bytes, room, [left, width], [top, height]) => {
      const box = { left, top, width, height }
      const dense = cutJpeg(bytes, size, box, INDEX_ROOM)!
      const [made, denseIndex] = [Buffer.from(dense.bytes), Buffer.from(dense.index!)]
      const index = Buffer.from(cutJpeg(bytes, size, box, room)!.index!)
      expect(index.length).toBeLessThanOrEqual(room)
      for (const given of [index, denseIndex])
        expect(cutJpeg(bytes, size, box, room, given)!.bytes.equals(made)).toBe(true)
    },
  )
  fc.assert(same, { numRuns: 100, seed: 1 })
})

it('checks a file again if any one bit differs from the file that was indexed', () => {
  const [size, box] = [
    { width: 40, height: 40 },
    { left: 0, top: 0, width: 8, height: 8 },
  ]
  const original = noise(size.width, size.height, 2)
  const index = Buffer.from(cutJpeg(original, size, box, INDEX_ROOM)!.index!)
  for (let at = readScan(original)!.start.end; at < original.length; at++) {
    const changed = Buffer.from(original)
    changed[at] ^= 1 << (at % 8)
    const cut = cutJpeg(changed, size, box, INDEX_ROOM, index)
    if (cut) expect(cut.index).toBeDefined()
  }
})

it('does not cut a file whose table has more codes than symbols', () => {
  const size = { width: 40, height: 40 }
  const bytes = noise(size.width, size.height, 2)
  readScan(bytes)!.tables.get(0)![15]++
  expect(cutJpeg(bytes, size, { left: 8, top: 8, width: 8, height: 8 }, INDEX_ROOM)).toBeUndefined()
})

function expectNoDamageHidden(originals: Uint8Array[], { width, height }: Size) {
  const box = { left: 37, top: 10, width: 20, height: 30 }
  const outcomes = new Set<boolean>()
  const alike = fc.property(damaged(originals), (bytes) => {
    let size: ReturnType<typeof sizeForRegions>
    if (codeOf(() => (size = sizeForRegions(bytes, EXACT))) || size?.width !== width || size.height !== height) return
    const cut = cutJpeg(bytes, size, box, INDEX_ROOM)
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
