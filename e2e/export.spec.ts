import { existsSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { python, run, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const app = sharedApp()
const preview = (name: string) => app.view.getByRole('region', { name: `Preview of ${name}` })
const pick = (group: string, option: string) =>
  app.view.getByRole('radiogroup', { name: group }).getByText(option, { exact: true }).click()

async function save(...answers: (string | number)[]) {
  await app.answerDialogs(...answers)
  await app.view.getByRole('button', { name: 'Save to folder…' }).click()
}

test.beforeEach(async () => {
  await app.ready()
  await app.show('Export')
})

test('previews and copies each target, and follows edits of the config', async () => {
  await expect(preview('loader.mjs')).toContainText('export async function makeLoader')
  await app.screenshots('export-node')
  await pick('File', 'loader.json')
  await app.enter('Batch size', 12)
  await expect(preview('loader.json')).toContainText('"batchSize": 12')
  await app.view.getByRole('button', { name: 'Copy' }).click()
  await expect(app.toasts).toContainText('Copied loader.json')
  const { dataset } = JSON.parse(await app.clipboard())
  expect(path.isAbsolute(dataset.path)).toBe(true)
  expect(dataset.classes).toContain('mountains')

  await app.view.getByRole('radio', { name: 'Node' }).focus()
  await app.page.keyboard.press('ArrowRight')
  await expect(preview('loader.py')).toContainText('from batchscope import')
  await app.page.keyboard.press('ArrowRight')
  await expect(preview('loader.py')).toContainText('batch_size=12')
  await expect(app.view.getByRole('button', { name: 'Open Tune' })).toBeVisible()
  await app.screenshots('export-pytorch')
  await app.expectAccessible()
})

test('asks before it overwrites, and never saves inside the dataset', async () => {
  await pick('Target', 'Node')
  const folder = scratchFolder({ 'loader.mjs': 'mine' })
  const asked: string[] = []
  await save(folder, 1)
  await expect.poll(async () => asked.push(...(await app.dialogsShown()))).toBe(2)
  expect(asked[1]).toContain('already has loader.mjs')
  expect(readdirSync(folder)).toEqual(['loader.mjs'])
  await save(folder, 0)
  await expect(app.toasts).toContainText(`Exported to ${folder}`)
  expect(readFileSync(path.join(folder, 'loader.mjs'), 'utf8')).toContain('makeLoader')

  const dataset = path.resolve(folder, JSON.parse(readFileSync(path.join(folder, 'loader.json'), 'utf8')).dataset.path)
  await save(path.join(dataset, 'train'))
  await expect(app.toasts).toContainText('inside the dataset')
  expect(existsSync(path.join(dataset, 'train/loader.json'))).toBe(false)
})

test('saves a Python script that runs on the app itself, with no Node installed', async () => {
  test.skip(!python)
  await pick('Target', 'Python')
  const folder = scratchFolder({ 'torch.py': 'raise ImportError' })
  await save(folder)
  await expect(app.toasts).toContainText(`Exported to ${folder}`)
  const { stdout, stderr } = run(python, [path.join(folder, 'loader.py'), 'val'], { env: { ...process.env, PATH: '' } })
  expect(stdout, stderr).toMatch(/^0 {.*'image': \(\d+, 3, 224, 224\)/)
})

test('opens an exported config unchanged, and names what plain PyTorch cannot express', async () => {
  const settings = { version: 1, dataset: { path: 'rows.csv' }, collate: { device: 'webgpu' }, seed: 7 }
  const folder = scratchFolder({ 'rows.csv': 'x,y\n1,2\n3,4\n', 'first.json': JSON.stringify(settings) })
  const [first, second] = ['a', 'b'].map((name) => path.join(folder, name, 'loader.json'))
  for (const [opened, saved] of [
    [path.join(folder, 'first.json'), first],
    [first, second],
  ]) {
    await app.open(opened)
    await app.show('Export')
    await save(path.dirname(saved))
    await expect(app.toasts).toContainText(`Exported to ${path.dirname(saved)}`)
  }
  expect(readFileSync(second, 'utf8')).toBe(readFileSync(first, 'utf8'))

  await pick('Target', 'Plain PyTorch')
  await expect(app.view.getByRole('alert')).toContainText('collate.device "webgpu"')
  await expect(app.view.getByRole('button', { name: 'Save to folder…' })).toBeDisabled()
  await app.screenshots('export-refused')
  await app.view.getByRole('button', { name: 'Export to Python' }).click()
  await expect(preview('loader.py')).toContainText('from batchscope import')
})
