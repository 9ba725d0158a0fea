import type { Locator } from '@playwright/test'
import { expect, sharedApp, test } from './support/app.js'
import { shownBatch } from './support/batches.js'

test.describe.configure({ mode: 'serial' })

const app = sharedApp()

async function toggle(name: string, role: 'checkbox' | 'button' = 'checkbox'): Promise<void> {
  await app.view.getByRole('button', { name: 'Annotations' }).click()
  await app.page.getByRole('dialog', { name: 'Annotations' }).getByRole(role, { name }).press('Space')
  await app.page.mouse.click(0, 0)
}

async function configure(changes: object): Promise<void> {
  await app.panel.getByRole('button', { name: 'Edit as JSON' }).click()
  const editor = app.page.getByRole('textbox', { name: 'Config JSON' })
  await editor.fill(JSON.stringify({ ...JSON.parse(await editor.inputValue()), ...changes }))
  await app.page.getByRole('button', { name: 'Apply' }).click()
}

/** The box around a picture's drawn boxes, or masks, on the screen. */
function extentOf(paths: Locator): Promise<number[]> {
  return paths.evaluateAll((all) => {
    const boxes = all.map((path) => path.getBoundingClientRect())
    const [starts, ends] = [
      ['left', 'top'],
      ['right', 'bottom'],
    ] as const
    return [
      ...starts.map((side) => Math.min(...boxes.map((box) => box[side]))),
      ...ends.map((side) => Math.max(...boxes.map((box) => box[side]))),
    ]
  })
}

test('shows the shares of mixed labels', async () => {
  await app.ready()
  await app.show('Batches')
  await configure({ batchSize: 8, batchTransforms: [{ op: 'cutMix', alpha: 4 }] })
  const mixed = app.view.getByText(/^\d+% \w+, \d+% \w+$/).first()
  const [first, second] = (await mixed.innerText()).match(/\d+/g)!.map(Number)
  expect(first + second).toBeCloseTo(100, -0.5)
  await expect(app.view.getByRole('list', { name: 'Classes in this batch' }).getByRole('listitem')).toHaveCount(4)
  await app.screenshots('mixed-labels')
})

test("draws the detection demo's objects in Browse, and filters by them", async () => {
  await app.menu('File', 'Open Detection Demo')
  await expect(app.sidebar).toContainText(/coco.*balloon\s*\d+/s)
  const view = await app.show('Browse')
  for (const layer of ['box', 'mask', 'point', 'tag'])
    await expect(view.locator(`.objects-${layer}`).first()).toBeAttached()
  await expect(view.getByRole('img', { name: /^Where the centres/ })).toBeVisible()
  await expect(view.getByRole('toolbar', { name: 'Histogram of object size' })).toBeVisible()
  await app.screenshots('objects-browse')

  await toggle('Masks')
  await expect(view.locator('.objects-mask')).toHaveCount(0)
  await toggle('Masks')

  await view.getByRole('button', { name: /^kite: / }).click()
  await expect(view.getByRole('list', { name: 'Filters and sort' })).toHaveText('labels has kite')
  await expect(view.getByRole('status').filter({ hasText: /^\d+ of 128 samples/ })).toBeVisible()
  await expect(view.getByRole('gridcell').filter({ hasNotText: 'kite' })).toHaveCount(0)
  await view.getByRole('gridcell').first().click()
  await expect(view.getByRole('group', { name: 'Objects' })).toContainText(/kite\s+[\d.]+×[\d.]+ at/)
  await app.expectAccessible()
  await app.screenshots('objects-detail')
})

test('draws them from the batch, and counts those that a crop takes', async () => {
  const view = await app.show('Batches')
  await app.enter('Batch size', 4)
  await shownBatch(app)
  const lost = view.getByRole('status').filter({ hasText: 'objects' })
  await expect(lost).toHaveText(/^None of \d+ objects$/)
  await expect(view.locator('.objects-mask')).toHaveCount(0)
  await toggle('Load masks', 'button')
  const picture = view
    .locator('.batches-transformed')
    .filter({ has: app.page.locator('.objects-mask') })
    .first()
  await picture.waitFor()
  const [boxes, masks] = await Promise.all(
    ['box', 'mask'].map((layer) => extentOf(picture.locator(`.objects-${layer}`))),
  )
  boxes.forEach((edge, at) => expect(Math.abs(edge - masks[at])).toBeLessThan(5))
  await app.screenshots('objects-batches')

  const image = [
    { op: 'randomResizedCrop', size: 256 },
    { op: 'randomHorizontalFlip' },
    { op: 'sanitizeBoundingBoxes' },
  ]
  await configure({ transforms: { image } })
  await expect(lost).toHaveText(/^\d+ of \d+ objects · [\d.]+%$/)
  await app.expectAccessible()
  await app.screenshots('objects-cropped')
  await view
    .getByRole('option')
    .filter({ hasText: /[1-9] of \d objects kept/ })
    .first()
    .click()
  await expect(app.page.getByRole('dialog').getByRole('group', { name: 'Objects' })).toBeVisible()
  await app.screenshots('objects-sample')
})
