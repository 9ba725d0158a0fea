import { crc32 } from 'node:zlib'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { digitsChecksum, textChecksum } from './checksum.js'

it("gives zlib's checksums, on which the samples of every holdout depend", () => {
  const text = fc.oneof(fc.string({ maxLength: 80, size: 'max' }), fc.string({ unit: 'binary' }))
  const whole = fc.oneof(fc.nat(1000), fc.integer({ min: 0, max: 2 ** 31 - 1 }))
  const agree = fc.property(text, whole, (name, id) => {
    expect([textChecksum(name), digitsChecksum(id)]).toEqual([crc32(name), crc32(String(id))])
  })
  fc.assert(agree, { seed: 1, numRuns: 500 })
})
