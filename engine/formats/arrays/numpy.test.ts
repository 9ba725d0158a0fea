import { readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
import { python, realData, runPython, scratchFolder } from '../../testing/environment.js'
import type { DType } from '../../tensor/dtype.js'
import type { Scalar } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Source } from '../source.js'
import { failureOf, keysOf, open, rawSamples, samplesOf, sha256 } from '../testing/datasets.js'

async function summarise(source: Source) {
  const samples = await rawSamples(source)
  const entries = source.splits.train.fields.map(({ name, kind, dtype, shape }) => {
    const rows = samples.map(({ values }) => values[name])
    if (kind === 'text' || kind === 'json') return [name, { text: rows }]
    const tensors = rows.map((row) => (row instanceof Tensor ? row : Tensor.from(dtype as DType, [row as Scalar])))
    return [
      name,
      { dtype, shape: [rows.length, ...shape], sha256: sha256(Buffer.concat(tensors.map(({ bytes }) => bytes))) },
    ]
  })
  return Object.fromEntries(entries)
}

describe.skipIf(!python || !realData)('files that NumPy wrote', () => {
  const [readable, others] = [scratchFolder(), scratchFolder()]
  const other = (name: string, fields?: string[]) => open(path.join(others, name), { fields })
  let expected: Record<string, unknown>
  beforeAll(() => {
    const script = readFileSync(new URL('../testing/numpy_oracle.py', import.meta.url), 'utf8')
    expected = JSON.parse(runPython(script, [readable, others, path.join(realData, 'digits-arrays')]))
  })
  afterEach(() => void vi.unstubAllEnvs())

  it.each([
    ['in memory', '0'],
    ['on disk, when memory is short', '4'],
  ])('read as NumPy reads them, %s', async (_, limit) => {
    vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', limit)
    expect(Object.keys(expected)).toHaveLength(14)
    for (const [file, arrays] of Object.entries(expected))
      expect(await summarise(await open(file)), file).toEqual(arrays)
  })

  it.each([
    ['pickled.npy', /^FORMAT_UNSUPPORTED .*pickled array/],
    ['pickled.npz', /^FORMAT_UNSUPPORTED .*extra\.npy in .*pickled array.*"dataset\.fields"/s],
    ['complex.npy', /^FORMAT_UNSUPPORTED .*complex values/],
    ['dates.npy', /^FORMAT_UNSUPPORTED .*datetime64 values/],
    ['records.npy', /^FORMAT_UNSUPPORTED .*structured array/],
    ['uneven.npz', /^FORMAT_AMBIGUOUS .*"x" \(2 rows.*"y" \(1 row/],
  ])('refuse %s by name', async (name, failure) => expect(await failureOf(other(name))).toMatch(failure))

  it('open without the arrays that the config leaves out', async () => {
    expect(await samplesOf(await other('pickled.npz', ['x']))).toEqual([{ x: 0 }, { x: 1 }])
    expect(await samplesOf(await other('uneven.npz', ['y']))).toEqual([{ y: 3 }])
  })

  it('take splits from array names, unless those are columns', async () => {
    const keras = await other('keras.npz')
    expect(await samplesOf(keras)).toEqual([
      { x: [1], y: 3 },
      { x: [2], y: 4 },
    ])
    expect([await keysOf(keras), await keysOf(keras, 'test')]).toEqual([
      ['keras.npz/train#0', 'keras.npz/train#1'],
      ['keras.npz/test#0'],
    ])
    expect(await samplesOf(keras, 'test')).toEqual([{ x: [5], y: 6 }])
    expect((await samplesOf(await other('masks.npz')))[0]).toEqual({ x: 1, train_mask: true, test_mask: false })
  })

  it('warn of arrays that are not rows of samples', async () => {
    const source = await other('extras.npz')
    expect(await samplesOf(source)).toEqual([
      { x: 1, y: 3 },
      { x: 2, y: 4 },
    ])
    expect(source.warnings).toEqual([expect.stringContaining('"scale"'), expect.stringContaining('"names" (3 rows')])
  })

  it.each(['digits.npz', 'digits_compressed.npz'])('notice one changed byte in %s', async (name) => {
    const bytes = readFileSync(path.join(realData, 'digits-arrays', name))
    bytes[5000] ^= 1
    writeFileSync(path.join(others, name), bytes)
    expect(await failureOf(other(name))).toMatch(/^DATA_CORRUPT/)
  })
})
