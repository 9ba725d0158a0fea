import { mkdirSync, readdirSync, readFileSync, rmdirSync, utimesSync } from 'node:fs'
import path from 'node:path'
import { afterEach, expect, it, vi } from 'vitest'
import { z } from 'zod'
import { run, scratchFolder } from '../../testing/environment.js'
import { flushStores, JsonStore } from './json-store.js'

afterEach(() => void vi.useRealTimers())

function storeIn(folder: string, notices: string[] = [], Store = JsonStore) {
  const format = { title: 'The list', version: 1, schema: z.array(z.number()), initial: [] }
  return new Store(path.join(folder, 'list.json'), format, ({ message }) => notices.push(message))
}

const adding = (number: number) => (list: number[]) => [...list, number]
const savedIn = (folder: string): unknown => JSON.parse(readFileSync(path.join(folder, 'list.json'), 'utf8'))

it('keeps every update, in order, under its version', async () => {
  const folder = scratchFolder()
  const store = storeIn(folder)
  await Promise.all([1, 2, 3].map((number) => store.update(adding(number))))
  expect(savedIn(folder)).toEqual({ version: 1, data: [1, 2, 3] })
})

it('loses nothing when two copies of the app save at once', async () => {
  vi.resetModules()
  const other = await import('./json-store.js')
  const folder = scratchFolder({ 'list.json': 'damaged' })
  const stores = [storeIn(folder), storeIn(folder, [], other.JsonStore)]
  for (const round of [0, 2, 4]) await Promise.all(stores.map((store, copy) => store.update(adding(round + copy))))
  expect((await stores[0].read()).toSorted()).toEqual([0, 1, 2, 3, 4, 5])
  expect(readdirSync(folder).sort()).toEqual(['list.json', expect.stringContaining('damaged')])
})

it.each([
  ['has ended', () => String(run(process.execPath, ['-v']).pid), 0],
  ['is unknown, once it is old', () => '', 60],
])('takes over a lock whose owner %s', async (_case, owner, ageSeconds) => {
  const folder = scratchFolder({ 'list.json.lock': owner() })
  // With the clock stopped, waiting cannot make the lock old.
  vi.setSystemTime(Date.now())
  utimesSync(path.join(folder, 'list.json.lock'), new Date(), Date.now() / 1000 - ageSeconds)
  await storeIn(folder).update(adding(1))
  expect(readdirSync(folder)).toEqual(['list.json'])
})

it.each([
  ['{"version":2,"data":[1]}', 'newer'],
  ['{"version":1,"data":[1', 'damaged'],
  ['{"version":1,"data":"text"}', 'damaged'],
  ['null', 'damaged'],
  ['', 'damaged'],
])('sets %j aside as %s', async (text, problem) => {
  const folder = scratchFolder({ 'list.json': text })
  const notices: string[] = []
  await storeIn(folder, notices).update(adding(5))
  expect(savedIn(folder)).toEqual({ version: 1, data: [5] })
  const [aside] = readdirSync(folder).filter((name) => name.includes(problem))
  expect(readFileSync(path.join(folder, aside), 'utf8')).toBe(text)
  expect(notices).toEqual([expect.stringContaining(aside)])
})

it('refuses a value that would spoil the file', async () => {
  const notices: string[] = []
  const store = storeIn(scratchFolder(), notices)
  for (const number of [1, NaN, 2]) await store.update(adding(number))
  expect(await store.read()).toEqual([1, 2])
  expect(notices).toEqual([expect.stringContaining('cannot be stored')])
})

it('carries on from memory while its file cannot be used, and saves before quitting', async () => {
  const folder = scratchFolder()
  const notices: string[] = []
  const store = storeIn(folder, notices)
  mkdirSync(path.join(folder, 'list.json'))
  await store.update(adding(1))
  expect(await store.read()).toEqual([1])
  expect(notices.join()).toMatch(/The list could not be saved.*The list could not be read/s)
  rmdirSync(path.join(folder, 'list.json'))
  await flushStores()
  expect(savedIn(folder)).toEqual({ version: 1, data: [1] })
})

it('removes old drafts, and keeps files that were set aside', async () => {
  const names = ['list.json.0a1b2c3d.tmp', 'list.json.damaged-1']
  const [recent, old] = [0, 1].map(() => scratchFolder(Object.fromEntries(names.map((name) => [name, '']))))
  await storeIn(recent).read()
  vi.setSystemTime(Date.now() + 86_400_000)
  await storeIn(old).read()
  expect([readdirSync(recent).sort(), readdirSync(old)]).toEqual([names, names.slice(1)])
})
