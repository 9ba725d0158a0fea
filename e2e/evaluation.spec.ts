import { cpSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

const app = sharedApp(() => {
  const folder = scratchFolder()
  for (const split of ['train', 'val']) cpSync(photoFolder(), path.join(folder, 'photos', split), { recursive: true })
  const config = {
    version: 1,
    dataset: { path: 'photos' },
    transforms: { image: [{ op: 'randomResizedCrop', size: 32 }, { op: 'randomHorizontalFlip' }] },
    sampler: { kind: 'shuffle' },
    splits: { valid: { batchSize: 2 } },
  }
  writeFileSync(path.join(folder, 'loader.json'), JSON.stringify(config))
  return { path: path.join(folder, 'loader.json') }
})

const press = (name: string | RegExp) => app.panel.getByRole('button', { name }).click()
const view = (split: string) => app.sidebar.locator('.sidebar-split', { hasText: split }).click()
const ops = () => app.panel.locator('.op').evaluateAll((cards) => cards.map((card) => card.ariaLabel))

test("shows what an evaluation split derives, and keeps its edits from training's", async () => {
  await app.ready()
  await app.show('Batches')
  await press(/^Split overrides/)
  await expect(app.panel).toContainText('The dataset has no such split.')
  await app.screenshots('stray-override')
  await press('Remove the overrides for valid')
  await view('val')
  await expect(app.panel.getByRole('note')).toContainText('Derived: sampler, transforms')
  expect(await ops()).toEqual(['resize', 'centerCrop'])
  await expect(app.view.getByRole('row', { name: /^image / })).toContainText('12×3×32×32')
  await app.expectAccessible()
  await app.screenshots('evaluation')

  await app.enter('Size', 24, app.panel.getByRole('listitem', { name: 'centerCrop' }))
  await expect(app.view.getByRole('row', { name: /^image / })).toContainText('12×3×24×24')
  await expect(app.panel.getByRole('img', { name: 'Set for val only' })).toHaveCount(1)
  await view('train')
  await expect(app.view.getByRole('row', { name: /^image / })).toContainText('12×3×32×32')
  expect(await ops()).toEqual(['randomResizedCrop', 'randomHorizontalFlip'])
})

test("carries training's normalize into an override, and takes a double click for one press", async () => {
  await press('Add a transform to image')
  await app.page.getByRole('menuitem', { name: 'normalize' }).click()
  await expect.poll(ops).toEqual(['randomResizedCrop', 'randomHorizontalFlip', 'normalize'])
  await app.panel.getByRole('button', { name: 'Remove randomHorizontalFlip' }).dblclick({ delay: 100 })
  await expect.poll(ops).toEqual(['randomResizedCrop', 'normalize'])
  await view('val')
  await expect.poll(ops).toEqual(['resize', 'centerCrop', 'normalize'])
  await app.show('Export')
  await expect(app.view).toContainText('train, unless the script is asked for another')
  await app.screenshots('export-from-val')
})
