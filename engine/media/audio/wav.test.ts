import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { python, realData, runPython } from '../../testing/environment.js'
import { codeOf, damaged } from '../testing/damage.js'
import type { Clip } from '../../tensor/clip.js'
import { openAudio } from './open.js'

const decodeWav = (bytes: Uint8Array) => openAudio(bytes).decode() as Clip

const NUMPY_READER = `
import json, pathlib, sys, wave, numpy as np
readings = []
for file in sorted(pathlib.Path(sys.argv[1]).rglob("*.wav")):
    with wave.open(str(file)) as audio:
        size, channels, rate = audio.getsampwidth(), audio.getnchannels(), audio.getframerate()
        stored = np.frombuffer(audio.readframes(audio.getnframes()), np.uint8).reshape(-1, size)
    wide = np.pad(stored ^ 128 if size == 1 else stored, ((0, 0), (4 - size, 0))).view("<i4")
    samples = (wide / 2**31).astype(np.float32).reshape(-1, channels).T
    readings.append({"file": str(file), "rate": rate, "shape": samples.shape, "values": samples.ravel().tolist()})
print(json.dumps(readings))`

function chunk(type: string, data: Uint8Array, length = data.length): Buffer {
  const header = Buffer.from(`${type}....`)
  header.writeUInt32LE(length, 4)
  return Buffer.concat([header, data, Buffer.alloc(data.length % 2)])
}

function format(tag: number, channels: number, bits: number, { extensible = false, usedBits = bits } = {}): Buffer {
  const fields = new Uint16Array(extensible ? 20 : 8)
  fields.set([extensible ? 0xfffe : tag, channels, 8000, 0, 0, 0, (channels * bits) / 8, usedBits])
  if (extensible) fields.set([22, usedBits, 0, 0, tag], 8)
  return chunk('fmt ', new Uint8Array(fields.buffer))
}

const wav = (...chunks: Buffer[]): Buffer => chunk('RIFF', Buffer.concat([Buffer.from('WAVE'), ...chunks]))
const data = (values: ArrayBufferView, length?: number): Buffer => chunk('data', new Uint8Array(values.buffer), length)

const VARIANTS: [string, Buffer, number[]][] = [
  ['8-bit', wav(format(1, 1, 8), data(Uint8Array.of(0, 128, 192))), [-1, 0, 0.5]],
  ['16-bit stereo', wav(format(1, 2, 16), data(Int16Array.of(-32768, 8192, 0, -8192))), [-1, 0, 0.25, -0.25]],
  ['24-bit', wav(format(1, 1, 24), data(Uint8Array.of(0, 0, 0xc0, 1, 0, 0))), [-0.5, 2 ** -23]],
  ['32-bit extensible', wav(format(1, 1, 32, { extensible: true }), data(Int32Array.of(2 ** 30))), [0.5]],
  ['12 bits in 16', wav(format(1, 1, 16, { usedBits: 12 }), data(Int16Array.of(16384))), [0.5]],
  ['24 bits low in 32', wav(format(1, 1, 32, { usedBits: 24 }), data(Int32Array.of(-1, 2 ** 22))), [-(2 ** -23), 0.5]],
  ['24 bits high in 32', wav(format(1, 1, 32, { usedBits: 24 }), data(Int32Array.of(2 ** 30))), [0.5]],
  [
    'after an unpadded chunk',
    wav(chunk('bext', Buffer.from('abc')).subarray(0, -1), format(1, 1, 8), data(Uint8Array.of(64))),
    [-0.5],
  ],
  ['float', wav(format(3, 1, 32), data(Float32Array.of(-1.5, 0.25))), [-1.5, 0.25]],
  ['double extensible', wav(format(3, 1, 64, { extensible: true }), data(Float64Array.of(0.75))), [0.75]],
  ['after an odd chunk', wav(chunk('LIST', Buffer.from('abc')), format(1, 1, 8), data(Uint8Array.of(64))), [-0.5]],
  ['written to a pipe', wav(format(1, 1, 16), data(Int16Array.of(8192), 0xffffffff)), [0.25]],
  [
    'cut off before its length was written',
    wav(format(1, 1, 16), data(Int16Array.of(8192, 0, 0, 0, 0), 0)),
    [0.25, 0, 0, 0, 0],
  ],
  ['empty before a chunk', wav(format(1, 1, 16), data(new Int16Array()), chunk('LIST', Buffer.from('abc'))), []],
  ['empty', wav(format(1, 1, 16), data(new Int16Array())), []],
]

describe('decodeWav', () => {
  it.each(VARIANTS)('reads %s', (_, bytes, values) => {
    const { channels, frames } = openAudio(bytes)
    const samples = decodeWav(bytes)
    expect([samples.toArray(), samples.shape, samples.sampleRate]).toEqual([values, [channels, frames], 8000])
  })

  it.skipIf(!python || !realData)('reads the public files as NumPy does', () => {
    type Reading = { file: string; rate: number; shape: number[]; values: number[] }
    const readings = JSON.parse(runPython(NUMPY_READER, [realData])) as Reading[]
    expect(readings.length).toBeGreaterThan(0)
    for (const { file, ...expected } of readings) {
      const samples = decodeWav(readFileSync(file))
      expect({ rate: samples.sampleRate, shape: samples.shape, values: samples.toArray() }, file).toEqual(expected)
    }
  })

  it('refuses a header that claims more than the file holds', () => {
    expect(codeOf(() => decodeWav(wav(format(1, 1, 16), data(new Int16Array(4), 100))))).toBe('DATA_TRUNCATED')
  })

  it('refuses compressed audio by name', () => {
    expect(() => decodeWav(wav(format(7, 1, 8), data(new Uint8Array(4))))).toThrow('µ-law')
    expect(() => decodeWav(Buffer.from('FORM'))).toThrow('AIFF')
  })

  it('gives samples or a coded error for damaged files', () => {
    const property = fc.property(damaged(VARIANTS.map(([, bytes]) => bytes)), (bytes) => {
      codeOf(() => expect(decodeWav(bytes).size).toBeLessThan(bytes.length))
    })
    fc.assert(property, { seed: 1, numRuns: 3000 })
  })
})
