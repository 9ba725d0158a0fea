import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { refuseInsideDataset } from '../../../engine/export/dataset-guard.js'
import { scratchFolder } from '../../../engine/testing/environment.js'
import { JsonStore } from './json-store.js'
import { writeAtomically } from '../../../engine/runtime/write-file.js'

function storeIn(folder: string, notices: string[] = []) {
  const format = { version: 1, schema: z.array(z.number()), initial: [] }
  return new JsonStore(path.join(folder, 'list.json'), format, (message) => notices.push(message))
}

describe('JsonStore', () => {
  it('keeps every update, from any store on the same file, under its version', async () => {
    const folder = scratchFolder()
    await Promise.all([1, 2, 3].map((number) => storeIn(folder).update((list) => [...list, number])))
    expect(JSON.parse(readFileSync(path.join(folder, 'list.json'), 'utf8'))).toEqual({ version: 1, data: [1, 2, 3] })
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
    expect(await storeIn(folder, notices).update((list) => [...list, 5])).toEqual([5])
    const [aside] = readdirSync(folder).filter((name) => name.includes(problem))
    expect(readFileSync(path.join(folder, aside), 'utf8')).toBe(text)
    expect(notices).toEqual([expect.stringContaining(aside)])
  })
})

describe('writeAtomically', () => {
  it('writes chunks through a link, and leaves no draft', async () => {
    const folder = scratchFolder({ real: 'old' })
    symlinkSync(path.join(folder, 'real'), path.join(folder, 'link'))
    await writeAtomically(path.join(folder, 'link'), [Buffer.from('ne'), Buffer.from('w')])
    expect(readFileSync(path.join(folder, 'real'), 'utf8')).toBe('new')
    expect(readdirSync(folder).sort()).toEqual(['link', 'real'])
  })

  it('leaves no draft when it fails', async () => {
    const folder = scratchFolder({ 'taken/file': '' })
    await expect(writeAtomically(path.join(folder, 'taken'), 'text')).rejects.toMatchObject({ code: 'IO_FAILED' })
    expect(readdirSync(folder)).toEqual(['taken'])
  })
})

describe('refuseInsideDataset', () => {
  const folder = scratchFolder({ 'data/a.csv': '' })
  const at = (name: string) => path.join(folder, name)
  symlinkSync(at('data'), at('link'))

  it.each([
    ['data/new/file', 'data'],
    ['data/..file', 'data'],
    ['link/file', 'data'],
    ['data/file', 'link'],
    ['data/a.csv', 'data/a.csv'],
    ['data/report.csv', 'data/*.csv'],
    ['data', 'data/*.csv'],
    ['data/out/loader.json', 'data/**/*.csv'],
  ])('refuses %s for %s', async (target, dataset) => {
    await expect(refuseInsideDataset(at(target), at(dataset), at('data'))).rejects.toMatchObject({ code: 'USAGE' })
  })

  it.each([
    ['data/out/loader.json', 'data/*.csv'],
    ['data-export/file', 'data'],
    ['data/loader.json', 'data/a.csv'],
  ])('allows %s for %s', async (target, dataset) => {
    await expect(refuseInsideDataset(at(target), at(dataset), at('data'))).resolves.toBeUndefined()
  })
})
