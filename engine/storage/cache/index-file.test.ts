import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { encodeIndex, readIndex } from './index-file.js'

const folder = mkdtempSync(path.join(tmpdir(), 'batchscope-index-'))
afterAll(() => rmSync(folder, { recursive: true }))

const index = {
  names: ['a', 'é'],
  offsets: Float64Array.of(1, 2, 3).subarray(1),
  parts: new Map<string, unknown>([
    ['none', new Uint32Array(0)],
    ['ids', BigInt64Array.of(-5n)],
  ]),
}
const stored = Buffer.concat(encodeIndex(index, 'stamps'))

function read(bytes: Uint8Array, stamps = 'stamps'): typeof index {
  writeFileSync(path.join(folder, 'index'), bytes)
  return readIndex(path.join(folder, 'index'), stamps) as typeof index
}

test('reads an index back with its arrays in shared memory', () => {
  expect(read(stored)).toEqual(index)
  expect(read(stored).offsets.buffer).toBeInstanceOf(SharedArrayBuffer)
})

test('refuses other stamps, a change to any byte, and a cut at any byte', () => {
  expect(() => read(stored, 'others')).toThrow('outdated')
  for (let at = 0; at < stored.length; at++) {
    expect(() => read(stored.with(at, stored[at] ^ 128))).toThrow('Damaged')
    expect(() => read(stored.subarray(0, at))).toThrow('Damaged')
  }
})
