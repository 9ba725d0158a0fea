import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { beforeAll, describe, expect, it } from 'vitest'
import { projectRoot, python, realData, run, scratchFolder } from '../testing/environment.js'
import { encodeJpeg } from './encode.js'
import { chunkOf, encodePng, pngOf } from './testing/png.js'
import { decodeImage, probeImage } from './image.js'
import { decodeInWasm } from './jpeg/wasm.js'
import { allocateRaster, type DecodedImage, type ImageDecodeOptions, type Raster } from './raster.js'
import { codeOf, damaged } from './testing/damage.js'

const EXACT: ImageDecodeOptions = { jpeg: 'exact', exif: 'ignore' }
const FAST: ImageDecodeOptions = { jpeg: 'fast', exif: 'ignore' }

interface Reading {
  file: string
  ignore: string
  scaled: string
  apply: string
  indices: string | null
}

const summary = ({ width, height, pixels }: DecodedImage): string =>
  `${width}x${height} ${createHash('sha1').update(pixels).digest('hex')}`

function pattern(width: number, height: number, channels: 1 | 3 = 3): Raster {
  return { width, height, channels, pixels: new Uint8Array(width * height * channels).map((_, at) => (at * at) % 251) }
}

describe.skipIf(!python)('against Pillow', () => {
  let folder: string
  let readings: Reading[]
  let generated: string[]

  beforeAll(() => {
    folder = scratchFolder()
    const script = path.join(projectRoot, 'engine/media/testing/pillow_oracle.py')
    const result = run(python, [script, folder, ...(realData ? [realData] : [])])
    expect(result.status, result.stderr).toBe(0)
    readings = JSON.parse(result.stdout) as Reading[]
    generated = readings.map(({ file }) => file).filter((file) => file.startsWith(folder))
    expect(generated.length).toBeGreaterThan(150)
  })

  it.each(['ignore', 'apply'] as const)('gives the same pixels and size, with exif: %s', (exif) => {
    for (const reading of readings) {
      const bytes = readFileSync(reading.file)
      const { width, height } = probeImage(bytes, exif)
      expect.soft(summary(decodeImage(bytes, { jpeg: 'exact', exif })), reading.file).toBe(reading[exif])
      expect.soft(`${width}x${height}`, reading.file).toBe(reading[exif].split(' ')[0])
    }
  })

  it('gives the same pixels when told to scale 16-bit grey', () => {
    for (const { file, scaled } of readings)
      expect.soft(summary(decodeImage(readFileSync(file), { ...EXACT, grey16: 'scale' })), file).toBe(scaled)
  })

  it('gives the same JPEG pixels in WebAssembly, which is used where the library cannot be reached', () => {
    for (const { file, ignore } of readings.filter((reading) =>
      /good.(RGB-|L-|4|samp|rest).*jpg$/.test(reading.file),
    )) {
      const bytes = readFileSync(file)
      const raster = allocateRaster(probeImage(bytes, 'ignore'), 3)
      decodeInWasm(bytes, raster)
      expect.soft(summary(raster), file).toBe(ignore)
    }
  })

  it('reads palette and grey images as their indices', () => {
    for (const { file, indices } of readings.filter((reading) => reading.indices)) {
      expect.soft(summary(decodeImage(readFileSync(file), { ...FAST, indices: true })), file).toBe(indices)
    }
  })

  it('decodes every JPEG quickly to nearly the same pixels', () => {
    for (const { file } of readings.filter((reading) => reading.file.endsWith('.jpg'))) {
      const [fast, exact] = [FAST, EXACT].map((options) => decodeImage(readFileSync(file), options).pixels)
      let difference = 0
      for (let at = 0; at < exact.length; at++) difference += Math.abs(fast[at] - exact[at])
      expect.soft(difference / exact.length, file).toBeLessThan(4)
    }
  })

  it('asks for memory at most once, and does not rely on it being zeroed', () => {
    for (const file of generated) {
      let calls = 0
      const into = (length: number): Uint8Array => {
        calls++
        return new Uint8Array(new SharedArrayBuffer(length + 9), 3).fill(77)
      }
      const [lent, own] = [into, undefined].map((memory) =>
        summary(decodeImage(readFileSync(file), { jpeg: 'fast', exif: 'apply', into: memory })),
      )
      expect.soft([lent, calls <= 1], file).toEqual([own, true])
    }
  })

  it('refuses by name what it cannot read correctly', () => {
    for (const name of readdirSync(path.join(folder, 'refused'))) {
      const decode = () => decodeImage(readFileSync(path.join(folder, 'refused', name)), FAST)
      expect.soft(decode).toThrow(name)
      expect.soft(codeOf(decode), name).toBe('FORMAT_UNSUPPORTED')
    }
  })

  it('never gives part of a picture from a file that is cut short', () => {
    for (const file of generated) {
      const bytes = readFileSync(file)
      const whole = summary(decodeImage(bytes, FAST))
      for (const length of [0, 1, 9, 21, ...[0.25, 0.5, 0.9, 0.99].map((share) => Math.floor(bytes.length * share))]) {
        // Only padding or metadata may be missing from a file that loads.
        codeOf(() => expect(summary(decodeImage(bytes.subarray(0, length), FAST)), `${file} at ${length}`).toBe(whole))
      }
    }
  })

  it.each(['jpg', 'png', 'bmp', 'tif', 'webp', 'p.m'])('gives a picture or a coded error for damaged %s', (kind) => {
    const originals = generated.filter((file) => new RegExp(`\\.${kind}$`).test(file)).map((file) => readFileSync(file))
    const property = fc.property(damaged(originals), fc.constantFrom('fast', 'exact'), (bytes, jpeg) => {
      codeOf(() => {
        const { width, height, pixels } = decodeImage(bytes, { jpeg, exif: 'apply', grey16: 'scale' })
        expect(probeImage(bytes, 'apply')).toMatchObject({ width, height })
        expect(pixels.length).toBe(width * height * 3)
      })
    })
    fc.assert(property, { seed: 1, numRuns: 1000 })
  })
})

describe.each([FAST, EXACT])('a damaged JPEG, with jpeg: $jpeg', (options) => {
  const whole = Buffer.from(encodeJpeg(pattern(96, 96), 90))
  const half = whole.length >> 1

  it('is truncated, even if an end marker was added or a stray byte comes first', () => {
    const ended = Buffer.concat([whole.subarray(0, half), whole.subarray(-2)])
    const stray = Buffer.concat([ended.subarray(0, 20), Uint8Array.of(7), ended.subarray(20)])
    for (const bytes of [whole.subarray(0, half), whole.subarray(0, -2), ended, stray]) {
      expect(codeOf(() => decodeImage(bytes, options))).toBe('DATA_TRUNCATED')
    }
  })

  it('is an error when its compressed data is not valid', () => {
    const bytes = Buffer.from(whole).fill(Uint8Array.of(0xff, 0), half, half + 200)
    expect(codeOf(() => decodeImage(bytes, options))).toMatch(/^DATA_/)
  })

  it('loads with a flaw when bytes are left over', () => {
    const flaws: string[] = []
    const padded = Buffer.concat([whole.subarray(0, -2), Buffer.alloc(50, 1), whole.subarray(-2)])
    expect(decodeImage(padded, { ...options, onFlaw: (flaw) => flaws.push(flaw) }).width).toBe(96)
    expect(flaws).toEqual([expect.stringContaining('left over')])
  })

  it.each([
    [9000, 'DATA_TRUNCATED'],
    [60_000, 'LIMIT_EXCEEDED'],
  ])('is refused before allocating when it claims %i pixels a side', (side, code) => {
    const bytes = Buffer.from(whole)
    const frame = bytes.indexOf(Uint8Array.of(0xff, 0xc0))
    for (const offset of [5, 7]) bytes.writeUInt16BE(side, frame + offset)
    expect(codeOf(() => decodeImage(bytes, { ...options, into: () => expect.unreachable() }))).toBe(code)
  })
})

describe('PNG', () => {
  const whole = Buffer.from(encodePng(pattern(9, 7)))
  const withHeader = (offset: number, value: number): Buffer => {
    const header = Buffer.from(whole.subarray(16, 29)).fill(value, offset, offset + 1)
    return Buffer.concat([whole.subarray(0, 8), ...chunkOf('IHDR', header), whole.subarray(33)])
  }
  const flipped = (offset: number): Buffer => Buffer.from(whole).fill(whole[offset] ^ 1, offset, offset + 1)

  it('survives encoding', () => {
    expect(decodeImage(whole, FAST)).toEqual(pattern(9, 7))
    expect(decodeImage(encodePng(pattern(9, 7, 1)), { ...FAST, indices: true })).toEqual(pattern(9, 7, 1))
  })

  it.each([
    ['signature', flipped(4), 'DATA_CORRUPT'],
    ['header checksum', flipped(30), 'DATA_CORRUPT'],
    ['data checksum', flipped(whole.length - 13), 'DATA_CORRUPT'],
    [
      'checksum of its rows',
      pngOf(whole.subarray(16, 29), [flipped(whole.length - 17).subarray(41, -16)]),
      'DATA_CORRUPT',
    ],
    ['bit depth', withHeader(8, 3), 'DATA_CORRUPT'],
    ['colour type', withHeader(9, 9), 'DATA_CORRUPT'],
    ['width', withHeader(3, 0), 'DATA_CORRUPT'],
    ['height', withHeader(7, 8), 'DATA_TRUNCATED'],
    ['size', withHeader(0, 100), 'LIMIT_EXCEEDED'],
    ['set of chunks', Buffer.concat([whole.subarray(0, 33), whole.subarray(-12)]), 'DATA_CORRUPT'],
  ])('with a wrong %s is refused', (_, bytes, code) => {
    expect(codeOf(() => decodeImage(bytes, FAST))).toBe(code)
  })

  it('in colour has no indices', () => {
    expect(codeOf(() => decodeImage(whole, { ...FAST, indices: true }))).toBe('DTYPE_MISMATCH')
  })
})
