import { expect, it } from 'vitest'
import { parseConfig } from '../config/parse.js'
import { openSource } from '../formats/open.js'
import { scratchFolder } from '../testing/environment.js'
import { checkLoads } from './trial.js'

const rows = (last: string): string => `x,y\n${'1.5,1\n'.repeat(40)}2.5,${last}\n`

async function warningsOf(val: string, settings: object = {}, options: object = {}): Promise<string[]> {
  const path = scratchFolder({ 'train.csv': rows('2'), 'val.csv': val })
  const config = parseConfig({ version: 1, dataset: { path, types: { y: 'int64' }, ...options }, ...settings })
  const warnings: string[] = []
  await checkLoads(config, await openSource(config.dataset), {
    target: 'node',
    onWarning: (text) => warnings.push(text),
  })
  return warnings
}

it('refuses a missing value in any split, unless it is filled, skipped or excluded', async () => {
  await expect(warningsOf(rows(''))).rejects.toThrow(/Split "val" would not load.*val\.csv#40/)
  expect(await warningsOf(rows(''), {}, { fill: { y: 0 } })).toEqual([])
  expect(await warningsOf(rows(''), {}, { exclude: ['val.csv#40'] })).toEqual([])
  expect(await warningsOf(rows(''), { onError: 'skip' })).toEqual([])
})

it('refuses a broken pipeline on val, and a split with no batch', async () => {
  const splits = { val: { transforms: { x: [{ op: 'resize', size: 8 }] } } }
  await expect(warningsOf(rows('2'), { splits })).rejects.toThrow(/Split "val" would not load/)
  await expect(warningsOf(rows('2'), { batchSize: 64, dropLast: true })).rejects.toThrow(
    /41 samples there is no batch of 64/,
  )
})

it('only warns of a split whose labels are withheld', async () => {
  expect(await warningsOf('x,y\n1.5,\n2.5,\n')).toEqual([expect.stringContaining('has no values')])
  expect(await warningsOf('x\n1.5\n', {}, { fields: ['x', 'y'] })).toEqual([expect.stringContaining('no field "y"')])
})
