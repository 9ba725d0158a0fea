import { photoFolder } from '../engine/loader/testing/loaders.js'
import { expect, sharedApp, test } from './support/app.js'

const app = sharedApp(() => ({ path: photoFolder(8, 230) }))

const press = (name: string) => app.panel.getByRole('button', { name, exact: true }).click()
const pick = (name: string | RegExp) => app.page.getByRole('menuitem', { name }).click()
const card = (name: string) => app.panel.getByRole('listitem', { name, exact: true })

test('takes a preset with mixed batches, and edits ops within ops', async () => {
  await app.ready()
  await app.show('Batches')
  const label = app.view.getByRole('row', { name: /^label / })
  await press('Choose a preset for image')
  await app.screenshots('presets')
  await pick(/^TrivialAugment/)
  await expect(label).toContainText(/float32.*8×2/)

  await press('Add a transform to image')
  await expect(app.page.getByRole('group', { name: 'Colour' }).getByRole('menuitem')).toHaveCount(4)
  await app.screenshots('add-op')
  await pick('randomApply')
  await press('Add a transform to randomApply')
  await expect(app.page.getByRole('menuitem', { name: 'gaussianBlur' })).toBeVisible()
  await expect(app.page.getByRole('menuitem', { name: 'normalize' })).toHaveCount(0)
  await pick('gaussianBlur')
  await app.enter('Kernel size', 7, card('randomApply').getByRole('listitem', { name: 'gaussianBlur' }))
  await expect(card('gaussianBlur').getByLabel('Kernel size')).toHaveValue('7')
  await card('randomApply').scrollIntoViewIfNeeded()
  await app.screenshots('nested-ops')
  await card('cutMix').scrollIntoViewIfNeeded()
  await app.screenshots('batch-ops')

  await press('Remove mixUp')
  await press('Remove cutMix')
  await expect(card('randomChoice')).toHaveCount(0)
  await expect(label).toContainText('int64')
})
