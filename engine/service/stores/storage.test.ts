import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { refuseInsideDataset } from '../../export/dataset-guard.js'
import { scratchFolder } from '../../testing/environment.js'
import { writeAtomically } from '../../runtime/write-file.js'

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
