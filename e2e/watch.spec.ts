import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { cliPath, python, realData, scratchFolder } from '../engine/testing/environment.js'
import type { WatchReport } from '../engine/watch/report.js'
import { App, expect, sharedApp, test } from './support/app.js'
import { smallTable } from './support/datasets.js'

/** It trains on photos in the order of their classes, until the test lets it end. */
const SCRIPT = `
import os, time
import torch
from torch.utils.data import DataLoader
from torchvision import datasets, transforms

steps = [transforms.RandomResizedCrop(32), transforms.RandomHorizontalFlip(), transforms.ToTensor()]
train_loader = DataLoader(datasets.ImageFolder("photos", transforms.Compose(steps)), 8, num_workers=1)

if __name__ == "__main__":
    model = torch.nn.Linear(3 * 32 * 32, 5)
    for images, labels in train_loader:
        torch.nn.functional.cross_entropy(model(images.flatten(1)), labels).backward()
    while not os.path.exists("enough"):
        time.sleep(0.1)
`

test.skip(!python || !realData)
test.describe.configure({ mode: 'serial' })

const folder = scratchFolder({ 'train.py': SCRIPT })
const inFolder = (name: string): string => path.join(folder, name)
const app = sharedApp({ path: smallTable(), userData: inFolder('Batchscope') })
let watching: ChildProcess | undefined

test.afterAll(() => watching?.kill())

test('a watched script shows live, and is kept in Runs', async () => {
  await app.ready()
  const view = await app.show('Watch')
  await expect(view).toContainText('batchscope watch -- python train.py')
  await app.expectAccessible()
  await app.screenshots('watch-empty')

  await app.show('Browse')
  for (const label of ['daisy', 'roses', 'tulips']) {
    const from = path.join(realData, 'flowers', label)
    for (const name of readdirSync(from).slice(0, 16))
      cpSync(path.join(from, name), inFolder(`photos/${label}/${name}`))
  }
  const env = { ...process.env, XDG_CONFIG_HOME: folder }
  const command = [cliPath, 'watch', '--out', 'report.json', '--', python, 'train.py']
  watching = spawn(process.execPath, command, { cwd: folder, env, stdio: 'ignore' })
  await app.toasts.getByRole('button', { name: 'Show' }).click()
  await expect(view.getByText('Live', { exact: true })).toBeVisible()
  await expect(view.getByRole('region', { name: 'Each sample' })).toContainText('RandomResizedCrop')
  await expect(view.getByRole('group', { name: 'Throughput' }).locator('strong')).toHaveText(/\d/)
  await expect(view.getByRole('region', { name: 'Workers' }).locator('.watch-work rect').first()).toBeAttached()
  await expect(view.getByRole('region', { name: 'Slowest samples' })).toContainText('.jpg')
  await expect(view.getByRole('group', { name: 'Findings' })).toContainText('Unshuffled labels')

  writeFileSync(inFolder('enough'), '')
  expect(await once(watching, 'exit')).toEqual([0, null])
  await expect(view.getByText('Finished', { exact: true })).toBeVisible()
  const [{ verdict }] = (JSON.parse(readFileSync(inFolder('report.json'), 'utf8')) as WatchReport).loaders
  await expect(view.getByRole('group', { name: 'Verdict' })).toContainText(verdict.headline)
  const changes = view.getByRole('group', { name: 'Verdict' }).getByRole('listitem')
  await expect(changes).toHaveText(verdict.changes.map(({ text }) => text))
  await app.expectAccessible()
  await app.screenshots('watch')

  await app.show('Tune')
  await view.getByText('Runs', { exact: true }).click()
  await expect(view).toContainText('Watched · train.py · train_loader')
  await view.getByRole('button', { name: /^Delete the run/ }).click()
  await expect(view).toContainText('No runs yet')
  await app.toasts.getByRole('button', { name: 'Undo' }).click()
  await view.getByRole('button', { name: /^Show the run/ }).click()
  await expect(view.getByRole('group', { name: 'Verdict' })).toBeVisible()
})

test('Adopt asks first, and ends in a config that opens', async () => {
  const dialog = app.page.getByRole('dialog')
  await app.view.getByRole('button', { name: 'Adopt' }).click()
  await expect.poll(() => app.dialogsShown()).toEqual([expect.stringContaining(`will run ${inFolder('train.py')}`)])
  await expect(dialog).toHaveCount(0)
  expect(existsSync(inFolder('loader.json'))).toBe(false)

  await app.answerDialogs(0, inFolder('loader.json'))
  await app.view.getByRole('button', { name: 'Adopt' }).click()
  await expect(dialog).toContainText(/× as fast.*compared under the same seeds, and all match/, { timeout: 120_000 })
  await app.screenshots('adopt')
  await dialog.getByRole('button', { name: 'Copy the lines' }).click()
  await expect
    .poll(() => app.clipboard())
    .toContain(`train_loader = Loader("${inFolder('loader.json')}", as_tuple=True, exported_by=[`)
  await dialog.getByRole('button', { name: 'Open the config' }).click()
  await expect(app.page).toHaveTitle('loader.json – Batchscope')
})

test('a saved report opens with no dataset, and has a row for each rank', async () => {
  const report = JSON.parse(readFileSync(inFolder('report.json'), 'utf8')) as WatchReport
  const [loader] = report.loaders
  loader.ranks.push({ ...loader.ranks[0], rank: 1, straggler: true })
  loader.target = null
  writeFileSync(inFolder('ranks.json'), `\ufeff${JSON.stringify(report, null, 2)}`, 'utf16le')
  writeFileSync(inFolder('cut.json'), JSON.stringify(report).slice(0, 500))

  const other = await new App().launch({ path: inFolder('ranks.json') })
  const { view, page } = other
  await expect(view.getByRole('row', { name: /^Rank 1/ })).toContainText('Straggler')
  await expect(view.getByRole('region', { name: 'Workers' })).toContainText('Rank 1')
  await view.getByRole('button', { name: 'Rank 0' }).click()
  await expect(view.getByRole('region', { name: 'Workers' })).toContainText('Rank 0')
  await other.screenshots('watch-ranks')

  await view.getByRole('button', { name: 'Adopt' }).click()
  await other.enter('FILE.py:NAME', 'absent.py:loader', page.getByRole('dialog'))
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('absent.py')
  await page.keyboard.press('Escape')

  await other.answerDialogs(inFolder('cut.json'))
  await other.menu('File', 'Open File or Config…')
  await expect(view.getByRole('alert')).toContainText('cut.json: it is not JSON')
  await other.close()
})
