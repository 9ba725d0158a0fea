import { readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { PagedFile, writePaged } from './paged-file.js'

const location = path.join(scratchFolder(), 'entry')
const form = [1, 2, 3, 4, 5]
const contents = fc.record({
  bytes: fc.uint8Array({ minLength: 1, maxLength: 600, size: 'max' }),
  pageBytes: fc.integer({ min: 1, max: 300 }),
})
const options = { seed: 20, numRuns: 80 }

function written(version: number, content: { bytes: Uint8Array; pageBytes: number }) {
  writePaged(location, { source: Buffer.alloc(32, version), form, ...content })
  return readFileSync(location)
}

function read(version: number, first?: number, end?: number) {
  return PagedFile.with(location, (stored) => {
    const bytes = stored.read((length) => new Uint8Array(length), first, end)
    return bytes && stored.source.equals(Buffer.alloc(32, version)) ? { form: stored.form, bytes } : undefined
  })
}

it('gives any run of pages, and only for the source that they were made from', () => {
  const property = fc.property(contents, fc.nat(), fc.integer({ min: 1, max: 9 }), (content, from, count) => {
    const { bytes, pageBytes } = content
    const first = from % Math.ceil(bytes.length / pageBytes)
    written(1, content)
    const wanted = bytes.slice(first * pageBytes, (first + count) * pageBytes)
    expect([read(1, first, first + count), read(2)]).toEqual([{ form, bytes: wanted }, undefined])
  })
  fc.assert(property, options)
})

it('gives nothing of a file that is cut short, or has any bit flipped', () => {
  const property = fc.property(contents, fc.nat(), fc.nat(7), (content, place, bit) => {
    const whole = written(1, content)
    // The note comes first, and is no part of the content.
    const at = 32 + (place % (whole.length - 32))
    for (const damaged of [whole.subarray(0, at), whole.with(at, whole[at] ^ (1 << bit))]) {
      writeFileSync(location, damaged)
      expect(read(1)).toBeUndefined()
    }
  })
  fc.assert(property, options)
})

it('gives no old page of a file that a killed writer had begun to replace', () => {
  const property = fc.property(contents, fc.nat(), (content, place) => {
    const old = written(1, { ...content, bytes: content.bytes.map((byte) => ~byte) })
    const next = written(2, content)
    next.copy(old, 0, 0, place % next.length)
    writeFileSync(location, old)
    expect(read(2)).toBeUndefined()
  })
  fc.assert(property, options)
})
