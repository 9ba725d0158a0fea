import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { runCli, scratchFolder } from '../../testing/environment.js'
import { configFor } from '../config-for.js'

const rows = 'x,label\n1,a\n2,b\n'
const configIn = (...parts: string[]) => JSON.parse(readFileSync(path.join(...parts), 'utf8'))

test('init writes the starting config, which export also gives a bare path, and overwrites nothing unasked', () => {
  const cwd = scratchFolder({ 'data/train.csv': rows, 'data/test.csv': rows })
  expect(runCli(['init', 'data', '--out', 'configs/loader.json'], { cwd }).status).toBe(0)
  const written = configIn(cwd, 'configs/loader.json')
  expect(written).toMatchObject({ dataset: { path: '../data' }, sampler: { kind: 'shuffle' } })
  const again = runCli(['init', 'data/test.csv', '--out', 'configs/loader.json'], { cwd })
  expect(again.stderr).toContain('--force')
  expect(configIn(cwd, 'configs/loader.json')).toEqual(written)
  expect(runCli(['init', 'data', '--out', 'data/loader.json'], { cwd }).stderr).toContain('inside the dataset')
  expect(runCli(['export', 'data', '--to', 'node', '--out', 'out'], { cwd }).status).toBe(0)
  expect(configIn(cwd, 'out/loader.json')).toMatchObject(written)
})

test('a config is known by its content, whatever its name, and a missing one by its name', async () => {
  const text = JSON.stringify({ version: 1, dataset: { path: 'rows.csv' }, batchSize: 7 })
  const folder = scratchFolder({ 'rows.csv': rows, 'loader.cfg': text })
  expect((await configFor(path.join(folder, 'loader.cfg'), {})).config.batchSize).toBe(7)
  await expect(configFor(path.join(folder, 'loader.json'), {})).rejects.toMatchObject({ code: 'CONFIG_INVALID' })
})
