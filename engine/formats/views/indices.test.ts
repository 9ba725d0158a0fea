import fc from 'fast-check'
import { expect, test } from 'vitest'
import { openDataset } from '../../index.js'
import { scratchFolder } from '../../testing/environment.js'
import { formatIndices, parseIndices } from './indices.js'

test('any list of indices comes back from its text', () => {
  const holds = (indices: number[]) => void expect([...parseIndices(formatIndices(indices), 6, '')]).toEqual(indices)
  fc.assert(fc.property(fc.array(fc.nat(5), { maxLength: 40 }), holds), { seed: 17 })
  expect(formatIndices([0, 1, 2, 3, 7, 5])).toBe('0-3 7 5')
})

test('a split keeps the listed samples in their order, and refuses a list that does not fit it', async () => {
  const folder = scratchFolder({ 'rows.csv': 'n\n10\n11\n12\n13\n' })
  const open = (keep: string, of = 4, split = 'train') => openDataset(folder, { indices: { [split]: { of, keep } } })
  const dataset = await open('3, 0-1')
  expect(await Promise.all([0, 1, 2].map(async (at) => Number((await dataset.get(at)).n)))).toEqual([13, 10, 11])
  await expect(open('0', 5)).rejects.toThrow('was listed for 5 samples, and there are now 4')
  await expect(open('0', 4, 'val')).rejects.toThrow('names no split')
  for (const keep of ['4', '2-1', '-1', 'x']) await expect(open(keep)).rejects.toThrow(`cannot hold "${keep}"`)
})
