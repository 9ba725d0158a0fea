import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { python, realData, scratchFolder, warmPython } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { smallTable } from './support/datasets.js'

test.skip(!python || !realData, 'needs BATCHSCOPE_PYTHON and BATCHSCOPE_DATA')

const SCRIPT = `from torch.utils.data import DataLoader
from torchvision import datasets, transforms as T

augment = T.Compose([
    T.RandomResizedCrop(96), T.RandomHorizontalFlip(), T.ColorJitter(0.4, 0.4), T.ToTensor(),
    T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
])
flowers = datasets.ImageFolder(${JSON.stringify(path.join(realData, 'flowers'))}, augment)
train_loader = DataLoader(flowers, batch_size=16, shuffle=True)
`
const app = sharedApp({ path: smallTable(), env: { BATCHSCOPE_PYTHON: warmPython } })

test("opens, shows and tunes the user's own DataLoader", async () => {
  test.setTimeout(240_000)
  const file = path.join(scratchFolder({ 'train.py': SCRIPT }), 'train.py')
  await app.open(file)
  const names = app.view.getByRole('list', { name: 'Names' }).getByRole('button')
  await expect(names).toHaveCount(2)
  await app.screenshots('code-names')
  await app.answerDialogs(0)
  await names.last().click()
  await expect(app.sidebar).toContainText('daisy', { timeout: 90_000 })
  expect(await app.dialogsShown()).toEqual([expect.stringContaining('Run this Python file?')])
  await expect(app.view.locator('canvas.raster').first()).toBeVisible()
  await app.screenshots('code-browse')

  const batches = await app.show('Batches')
  await expect(batches.getByRole('group', { name: 'Entries of the batch' })).toContainText('16×3×96×96')
  await expect(app.panel.or(batches.getByRole('textbox', { name: 'Seed' }))).toHaveCount(0)
  await app.screenshots('code-batches')
  await batches.getByRole('option').first().click()
  await expect(app.page.getByRole('list', { name: 'Transforms' }).getByRole('listitem')).toHaveText([
    /As read/,
    /RandomResizedCrop/,
    /RandomHorizontalFlip/,
    /ColorJitter/,
    /ToTensor/,
    /Normalize.*float32 3×96×96/,
  ])
  await app.screenshots('code-steps')
  await app.page.keyboard.press('Escape')

  const tune = await app.show('Tune')
  // The search does not wait out the step. One this long needs no worker on any machine.
  await app.enter('Step time', 200_000, tune)
  await tune.getByRole('button', { name: 'Tune DataLoader' }).click()
  await expect(tune.getByRole('status', { name: 'Recommendation' })).toContainText('num_workers=0', { timeout: 90_000 })
  await app.screenshots('code-tune')
  await app.expectAccessible()
  await app.resize(960, 600)
  expect(await tune.locator('.tune-body').evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0)
  await (await app.show('Export')).getByRole('button', { name: 'Copy' }).click()
  await expect.poll(() => app.clipboard()).toBe('batch_size=16, num_workers=0')

  writeFileSync(file, 'def broken():\n    return 1 / 0\n\ntrain_loader = broken()\n')
  await expect(app.view.getByRole('alert')).toContainText(/line 2, in broken[^]*ZeroDivisionError/, { timeout: 90_000 })
  await app.screenshots('code-error')
})
