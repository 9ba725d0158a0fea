import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { encodePng } from '../engine/media/testing/png.js'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const tile = (shade: number) =>
  encodePng({ width: 32, height: 32, channels: 3, pixels: new Uint8Array(32 * 32 * 3).fill(shade) })
function clip(channels: number, frames: number): Buffer {
  const format = Uint32Array.of(16, 1 + (channels << 16), 8000, 16_000 * channels, 0x100000 + 2 * channels)
  const size = Uint32Array.of(2 * channels * frames)
  const parts = ['RIFF....WAVEfmt ', format.buffer, 'data', size.buffer, new ArrayBuffer(size[0])]
  return Buffer.concat(parts.map((part) => Buffer.from(part as string)))
}
const names = ['train/cat/0', 'train/cat/1', 'train/dog/0', 'val/cat/0', 'val/dog/0']
const root = scratchFolder({
  ...Object.fromEntries(names.map((name, at) => [`tiles/${name}.png`, tile(at * 40)])),
  'clips/mono.wav': clip(1, 50),
  'clips/stereo.wav': clip(2, 70),
  'rows.csv': 'a,b\n1,2\n3,4\n',
  'rows.json': JSON.stringify({ version: 1, dataset: { path: 'rows.csv', fields: ['a', 'b'] } }),
})
const at = (name: string) => path.join(root, name)
const saved = () => JSON.parse(readFileSync(at('loader.json'), 'utf8'))

test.describe.configure({ mode: 'serial' })
const app = sharedApp({ path: at('tiles') })
const box = (name: string) => app.panel.getByRole('textbox', { name, exact: true })
const press = (name: string | RegExp) => app.page.getByRole('button', { name }).click()
const view = (split: string) => app.sidebar.locator('.sidebar-split', { hasText: split }).click()
const entry = (name: string) => app.view.getByRole('row', { name: new RegExp(`^${name} `) })
const offer = () => app.page.getByRole('alert', { name: 'Another config' })
const keys = (key: string) => app.page.keyboard.press(`ControlOrMeta+${key}`)

test('starts small pictures at their size, counts classes, and reads what people type', async () => {
  await app.ready()
  await app.show('Batches')
  await expect(entry('image')).toContainText('3×3×32×32')
  await expect(app.sidebar.getByRole('region', { name: 'Classes' }).getByRole('listitem')).toHaveText([
    'cat 2',
    'dog 1',
  ])
  await app.enter('Size', '(24, 16)')
  await expect(entry('image')).toContainText('3×3×24×16')
  await app.enter('Size', '8x8')
  await expect(entry('image')).toContainText('3×3×8×8')
  await app.enter('Batch size', '1e2')
  await expect(box('Batch size')).toHaveValue('100')
  await app.enter('Batch size', '')
  await expect(box('Batch size')).toHaveValue('32')
  await app.enter('Size', '')
  await app.enter('Batch size', '1,5')
  await expect(app.panel.getByRole('alert')).toHaveText(['Type a whole number.', /needs a value/])
  await app.screenshots('refused')
  await view('val')
  await expect(app.panel.getByRole('alert')).toHaveCount(0)
})

test('applies what is being typed to its own split, before a click or a shortcut takes the box away', async () => {
  await box('Size').fill('6')
  await view('train')
  await expect(box('Size')).toHaveValue('8, 8')
  await view('val')
  await expect(box('Size')).toHaveValue('6')
  await box('Size').fill('7')
  await keys('j')
  await expect(entry('image')).toContainText('2×3×7×7')
  await keys('j')
  await app.menu('Edit', 'Undo')
  await expect(box('Size')).toHaveValue('6')
})

test('drops an override that is edited back, offers only ops that fit, and names the op and split of an error', async () => {
  await app.enter('Size', 12)
  await expect(app.panel.getByRole('note')).toContainText(/Settings of val.*Its own: transforms/)
  await app.enter('Size', '8, 8')
  await expect(app.panel.getByRole('note')).toContainText('Its own: nothing')

  await press('Add a transform to image')
  await expect(app.page.getByRole('menuitem', { name: 'centerCrop' })).toBeVisible()
  await expect(app.page.getByRole('menuitem', { name: /^tokenize/ })).toHaveCount(0)
  await app.page.getByRole('menuitem', { name: 'padOrTrim' }).click()
  await app.enter('Axis', 5)
  await expect(app.view.getByRole('alert')).toContainText(/in val.*op 3 of "image"/)
  await app.screenshots('op-error')
  await press('Remove padOrTrim')
  await view('train')
})

test("keeps the JSON editor's text, and its undo, to itself", async () => {
  await app.enter('Batch size', 6)
  await press('Edit as JSON')
  const editor = app.page.getByRole('textbox', { name: 'Config JSON' })
  await editor.click()
  await keys('z')
  await editor.pressSequentially('xy')
  await app.page.mouse.click(5, 5)
  await app.page.keyboard.press('Escape')
  await keys('1')
  await expect(editor).toHaveValue(/xy/)
  await editor.focus()
  await keys('z')
  await expect(editor).not.toHaveValue(/xy/)
  // Behind the dialog, a batch that is still being built has a Cancel too.
  await app.page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click()
  await expect(box('Batch size')).toHaveValue('6')
})

test('keeps exclusions through a reset, a toast that is undone late, a link and a move', async () => {
  await press(/^Exclusions/)
  for (const name of ['cat', 'dog']) await app.enter('Exclude a sample', `train/${name}/0.png`)
  await press('Reset the config')
  await expect(entry('image')).toContainText('1×3×32×32')
  await press('Restore all')
  await app.enter('Size', 20)
  await app.toasts.getByRole('button', { name: 'Undo' }).click()
  await expect(entry('image')).toContainText('1×3×20×20')

  symlinkSync(at('tiles'), at('link'))
  await app.open(at('link'))
  await expect(entry('image')).toContainText('1×3×20×20')

  renameSync(at('tiles'), at('moved'))
  await app.open(at('moved'))
  await expect(offer()).toContainText('2 exclusions')
  await app.screenshots('moved')
  await app.expectAccessible()
  await press('Carry it over')
  await expect(entry('image')).toContainText('1×3×20×20')
})

test('saves, and asks when the file changes outside', async () => {
  await app.answerDialogs(at('loader.json'))
  await app.menu('File', 'Save')
  await expect(app.page).toHaveTitle('loader.json – Batchscope')
  await box('Batch size').fill('9')
  await keys('s')
  await expect.poll(saved).toMatchObject({ batchSize: 9, dataset: { path: 'moved' } })

  await app.enter('Batch size', 10)
  writeFileSync(at('loader.json'), JSON.stringify({ ...saved(), batchSize: 2 }))
  await expect(offer()).toContainText('has changed on disk')
  await expect(box('Batch size')).toHaveValue('10')
  await app.dialogsShown()
  await keys('s')
  await expect.poll(() => app.dialogsShown()).toEqual([expect.stringContaining('has changed since it was opened')])
  expect(saved().batchSize).toBe(2)
  await press('Load the file')
  await expect(box('Batch size')).toHaveValue('2')
  await app.menu('Edit', 'Undo')
  await expect(box('Batch size')).toHaveValue('10')
})

test('keeps the scan and later edits through an export over the open file, and a restart and a renamed split', async () => {
  await app.show('Health')
  await press('Scan dataset')
  await expect(app.view.getByRole('tab', { name: 'Blank' })).toBeVisible()
  await view('val')
  await app.show('Export')
  await app.answerDialogs(root, 0)
  await press('Save to folder…')
  await expect.poll(saved).toMatchObject({ batchSize: 10, dataset: { split: 'train', classes: ['cat', 'dog'] } })
  await expect(app.toasts).toContainText('Exported')
  await app.enter('Batch size', 11)
  await expect(app.toasts, 'a toast goes by itself').toBeEmpty()

  await app.close()
  await app.launch({ userData: app.userData })
  await app.ready()
  await app.show('Health')
  await expect(app.view.getByRole('tab', { name: 'Blank' })).toBeVisible()
  await app.show('Batches')
  await expect(box('Batch size')).toHaveValue('11')
  await expect(offer()).toHaveCount(0)

  await app.enter('Batch size', 10)
  renameSync(at('moved/val'), at('moved/test'))
  await app.menu('File', 'Reload Dataset')
  await expect(app.sidebar.getByRole('radio', { name: /^train/ })).toBeChecked()
  await expect(entry('image')).toContainText('1×3×20×20')
})

test('loads a feature that is added to a config which lists its fields, and leaves no stale toast', async () => {
  await app.answerDialogs(at('moved/loader.json'))
  await app.menu('File', 'Save As…')
  await expect(app.toasts).toContainText('inside the dataset')
  await app.open(at('rows.json'))
  await expect(app.toasts).toBeEmpty()
  await press(/^Table options/)
  await press('Add to features')
  await app.enter('Field name', 'x')
  await app.enter('x', 'a, b')
  await expect(entry('x')).toContainText('2×2')
  await press('Remove x')
  await expect(entry('a')).toBeVisible()
})

test('gives advice on mono and stereo clips that makes them load, and refuses an axis that they lack', async () => {
  await app.open(at('clips'))
  await app.show('Batches')
  await press('Remove mono')
  await expect(app.view.getByRole('alert')).toContainText('Add a mono transform')
  await press('Add a transform to audio')
  await app.page.getByRole('menuitem', { name: 'mono' }).click()
  await expect(entry('audio')).toContainText('2×1×70')
  await press(/^Decode and collate/)
  await app.enter('Pad axis', 5)
  await expect(app.view.getByRole('alert')).toContainText('no field to be padded has that axis')
})
