import { deflateSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { decodeImage } from '../image.js'
import { decodeWithLibrary } from '../library.js'
import { codeOf } from '../testing/damage.js'
import { pngOf } from '../testing/png.js'

const OPTIONS = { jpeg: 'exact', exif: 'ignore', grey16: 'scale' } as const
/** Each colour type with its samples a pixel. */
const TYPES = [
  [0, 1],
  [2, 3],
  [4, 2],
  [6, 4],
]

function fileOf(width: number, height: number, bitDepth: number, type: number, rows: Uint8Array): Buffer {
  const header = Buffer.from([0, 0, width >> 8, width, 0, 0, 0, height, bitDepth, type, 0, 0, 0])
  return pngOf(header, [deflateSync(rows, { level: 0 })])
}

it('undoes any filters as another decoder does, also where the rows take several strips', () => {
  const width = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 5000 }))
  const filters = fc.array(fc.nat(4), { minLength: 1 })
  // Few levels make ties, which Paeth's filter must break in its order.
  const levels = fc.constantFrom(3, 256)
  const form = fc.record({ width, filters, levels, type: fc.constantFrom(...TYPES), bitDepth: fc.constantFrom(8, 16) })
  const alike = fc.property(form, ({ width, filters, levels, type: [type, samples], bitDepth }) => {
    const [height, rowBytes] = [filters.length, 1 + (width * samples * bitDepth) / 8]
    const rows = new Uint8Array(height * rowBytes).map((_, at) => (Math.imul(at * at, 0x9e3779b1) >>> 20) % levels)
    filters.forEach((filter, row) => (rows[row * rowBytes] = filter))
    const file = fileOf(width, height, bitDepth, type, rows)
    const { values, stride } = decodeWithLibrary('PNG', file, { width, height, bitDepth })
    const expected = Buffer.alloc(width * height * 3).map(
      (_, at) => values[Math.floor(at / 3) * stride + (stride < 3 ? 0 : at % 3)] >> (bitDepth - 8),
    )
    expect(Buffer.compare(decodeImage(file, OPTIONS).pixels as Uint8Array, expected)).toBe(0)
  })
  fc.assert(alike, { seed: 1, numRuns: 200 })
})

it.each([
  ['a filter that does not exist', fileOf(1, 2, 8, 0, Uint8Array.of(0, 7, 5, 7)), 'DATA_CORRUPT'],
  ['a last row that is a byte short', fileOf(2, 2, 8, 0, Uint8Array.of(0, 7, 7, 0, 7)), 'DATA_TRUNCATED'],
])('refuses %s', (_, file, code) => {
  expect(codeOf(() => decodeImage(file, OPTIONS))).toBe(code)
})
