import { appendFileSync, truncateSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { asBuffer } from '../../runtime/memory.js'
import { scratchFolder } from '../../testing/environment.js'
import type { FileRef } from '../../storage/file-ref.js'
import { memoryFile } from '../../storage/testing/memory-file.js'
import { findFile, withBytes } from '../../storage/storage.js'
import { patchTarHeader, tarFile } from '../testing/builders.js'
import { failureOf } from '../testing/datasets.js'
import { tarEntries } from './headers.js'

function walk(file: FileRef | Buffer) {
  return withBytes(Buffer.isBuffer(file) ? memoryFile('a.tar', file) : file, async (source) => {
    const [members, problems] = [[] as string[][], [] as string[]]
    for await (const { name, offset, size } of tarEntries(source, (problem) => problems.push(problem))) {
      members.push([name, size > 2 ** 20 ? `${size} bytes` : asBuffer(await source.read(offset, size)).toString()])
    }
    return { members, problems }
  })
}

const pair = await tarFile([
  ['a.txt', 'first'],
  ['b.txt', 'second'],
])

it('finds whatever tar-stream packed', async () => {
  const segment = fc.string({ unit: fc.constantFrom(...'ab. =\né😀'), minLength: 1, maxLength: 130, size: 'max' })
  const name = fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join('/'))
  const content = fc.oneof(fc.constantFrom(0, 511, 512, 513), fc.nat(2000)).map((length) => 'x'.repeat(length))
  const property = fc.asyncProperty(fc.array(fc.tuple(name, content), { maxLength: 5 }), async (members) => {
    expect(await walk(await tarFile(members))).toEqual({ members, problems: [] })
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

it('seeks over a member of 8 GiB, whose size is in base 256', async () => {
  const header = patchTarHeader(pair, 0, 124, [0x80, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0]).subarray(0, 512)
  const file = path.join(scratchFolder({ 'a.tar': header }), 'a.tar')
  truncateSync(file, 512 + 2 ** 33)
  appendFileSync(file, pair.subarray(1024))
  expect((await walk((await findFile(file))!)).members).toEqual([
    ['a.txt', '8589934592 bytes'],
    ['b.txt', 'second'],
  ])
})

it('never passes a cut as a whole archive', async () => {
  for (let length = 0; length <= 2048; length += 64) {
    const outcome = await walk(pair.subarray(0, length)).then(({ problems }) => problems.join(), String)
    expect(outcome, `${length} bytes`).toMatch(/truncated/)
  }
})

it.each([10_240, 2 ** 20])('reads an archive that is padded to a record of %i bytes', async (record) => {
  const padded = Buffer.concat([pair], record)
  expect((await walk(Buffer.concat([padded, padded]))).members).toHaveLength(4)
})

it('reads archives that were joined, and says so', async () => {
  const { members, problems } = await walk(Buffer.concat([pair, pair]))
  expect([members.length, problems]).toEqual([4, [expect.stringContaining('several archives')]])
})

it.each([
  ['a wrong checksum', Buffer.from(pair).fill('x', 1024, 1025), /^DATA_CORRUPT .*header at byte 1,024 is damaged/],
  ['a size past the end', patchTarHeader(pair, 0, 124, Buffer.from('77777777777')), /^DATA_TRUNCATED .*a\.txt claims/],
  ['a zeroed member', Buffer.concat([pair.subarray(0, 1024), Buffer.alloc(1536), pair]), /^DATA_CORRUPT .*of zeros/],
  ['a zeroed tail', Buffer.concat([pair, Buffer.alloc(51_200)]), /^DATA_CORRUPT .*of zeros at byte 2,048/],
  ['a name that is not UTF-8', patchTarHeader(pair, 0, 0, [0xe9]), /^FORMAT_UNSUPPORTED .*not UTF-8/],
  ['a negative size', patchTarHeader(pair, 0, 124, [0xff]), /^DATA_CORRUPT/],
  ['a sparse member', patchTarHeader(pair, 0, 156, Buffer.from('S')), /^FORMAT_UNSUPPORTED .*sparse/],
  ['a damaged PAX record', patchTarHeader(pair, 0, 156, Buffer.from('x')), /^DATA_CORRUPT .*PAX/],
])('refuses %s', async (_, tar, failure) => expect(await failureOf(walk(tar))).toMatch(failure))

it('refuses a long name over the limit', async () => {
  const tar = patchTarHeader(await tarFile([['name', 'x'.repeat(2 ** 20 + 1)]]), 0, 156, Buffer.from('L'))
  expect(await failureOf(walk(tar))).toMatch(/^LIMIT_EXCEEDED/)
})
