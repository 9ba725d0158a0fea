import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { crc32, deflateRawSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { BatchscopeError } from '../errors/errors.js'
import { damaged } from '../media/testing/damage.js'
import { scratchFolder } from '../testing/environment.js'
import { idxFile, npyFile, patchTarHeader, safetensorsFile, tarFile } from './testing/builders.js'
import { open, rawSamples } from './testing/datasets.js'

const data = Array.from({ length: 24 }, (_, at) => (at % 4 === 0 ? 65 + at : 0))

/** A zip file of one member, with only the header fields that a reader needs. */
function npzFile(content: Buffer, deflate: boolean) {
  const [name, stored] = [Buffer.from('x.npy'), deflate ? deflateRawSync(content) : content]
  const shared = Buffer.alloc(26)
  shared.writeUInt16LE(deflate ? 8 : 0, 4)
  ;[crc32(content), stored.length, content.length, name.length].forEach((value, at) =>
    shared.writeUInt32LE(value, 10 + 4 * at),
  )
  const local = Buffer.concat([Buffer.from('PK\x03\x04'), shared, name, stored])
  const central = Buffer.concat([Buffer.from('PK\x01\x02\0\0'), shared, Buffer.alloc(14), name])
  const end = Buffer.concat([Buffer.from('PK\x05\x06\0\0\0\0\x01\0\x01\0'), Buffer.alloc(10)])
  end.writeUInt32LE(central.length, 12)
  end.writeUInt32LE(local.length, 16)
  return Buffer.concat([local, central, end])
}

const arrays = [npyFile([2, 3], data, '>f4', true), npyFile([3], data, '<U2'), npyFile([2, 2], data, '|S6')]
const tensors = safetensorsFile(
  {
    a: { dtype: 'F32', shape: [2, 2], data_offsets: [0, 16] },
    b: { dtype: 'I32', shape: [2], data_offsets: [16, 24] },
  },
  data,
)
const shard = await tarFile([
  ['é/a.cls', '1'],
  ['é/a.npy', arrays[0]],
  ['b.json', '{"a":[1]}'],
  ['b.cls', '', { type: 'symlink', linkname: 'é/a.cls' }],
])
const classFolders = await tarFile([
  ['set/a/1.jpg', '1'],
  ['set/b/2.png', '2'],
])

/** Swapping one digit keeps a header well-formed, and so reaches the checks behind the parser. */
function withOtherDigits(originals: Buffer[]) {
  const swaps = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...'0019')), { minLength: 1, maxLength: 3 })
  return fc.tuple(fc.constantFrom(...originals), swaps).map(([original, changes]) => {
    const bytes = Buffer.from(original)
    const digits = [...bytes.toString('latin1').matchAll(/\d/g)].map(({ index }) => index)
    for (const [which, digit] of changes) bytes.write(digit, digits[which % digits.length])
    return bytes
  })
}

/** A changed tar header fails its checksum at once, unless that is made to match. */
function withOtherHeader(tar: Buffer) {
  const starts = [...tar.toString('latin1').matchAll(/ustar/g)].map(({ index }) => index - 257)
  const offset = fc.oneof(fc.nat(12), fc.integer({ min: 124, max: 135 }), fc.constantFrom(156, 157, 262, 345))
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('\x000127./LKxg5')))
  return fc
    .tuple(fc.constantFrom(...starts), offset, byte)
    .map(([start, at, value]) => patchTarHeader(tar, start, at, [value]))
}

const npyMutations = fc.oneof(damaged(arrays), withOtherDigits(arrays))

it.each<[string, fc.Arbitrary<Uint8Array>]>([
  [
    'images-idx3-ubyte',
    damaged([idxFile([2, 3, 4], data), idxFile([2, 3], data, 0x0d), gzipSync(idxFile([24], data))]),
  ],
  ['labels-idx1-ubyte', damaged([idxFile([24], data), idxFile([6], data, 0x0c)])],
  ['x.npy', npyMutations],
  ['container.npz', damaged([npzFile(arrays[0], false), npzFile(arrays[0], true)])],
  ['member.npz', fc.tuple(npyMutations, fc.boolean()).map(([bytes, deflate]) => npzFile(Buffer.from(bytes), deflate))],
  ['a.safetensors', fc.oneof(damaged([tensors]), withOtherDigits([tensors]))],
  ['shard.tar', fc.oneof(damaged([shard, gzipSync(shard)]), withOtherHeader(shard), withOtherDigits([shard]))],
  ['folders.tar', withOtherHeader(classFolders)],
])('a mutated or truncated %s gives samples or a coded error', async (name, mutations) => {
  const folder = scratchFolder()
  const outcomes = new Set<string>()
  let count = 0
  const property = fc.asyncProperty(mutations, async (bytes) => {
    // A new name each time, since a file rewritten within one clock tick would look unchanged.
    const file = path.join(folder, `${count++}-${name}`)
    writeFileSync(file, bytes)
    // Each opening looks over every unpacked copy in the cache.
    if (count % 10 === 0) vi.stubEnv('BATCHSCOPE_CACHE', scratchFolder())
    try {
      const source = await open(file)
      for (const [split, { length }] of Object.entries(source.splits))
        if (length < 1000) await rawSamples(source, split)
      outcomes.add('samples')
    } catch (error) {
      if (!(error instanceof BatchscopeError)) throw error
      expect(error.code).toMatch(/^(DATA|DATASET|FORMAT|LIMIT)_/)
      expect(error.message).toContain(folder)
      outcomes.add('error')
    }
  })
  await fc.assert(property, { seed: 20, numRuns: 250 })
  expect([...outcomes].sort()).toEqual(['error', 'samples'])
})
