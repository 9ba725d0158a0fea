import { createHash } from 'node:crypto'
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { runCli, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { goToBatch, shownBatch } from './support/batches.js'
import { contentsOf, PHOTO_COLOURS, photoFolder } from './support/datasets.js'

let photos: string
const app = sharedApp(() => {
  photos = photoFolder()
  return { cwd: path.dirname(photos), path: 'photos' }
})

test.beforeEach(async () => {
  await app.ready()
  await app.show('Batches')
})

const entry = (name: string) => app.view.getByRole('row', { name: new RegExp(`^${name} `) })
const press = (name: string | RegExp, within = app.panel) => within.getByRole('button', { name, exact: true }).click()
const pick = (name: string) => app.page.getByRole('menuitem', { name, exact: true }).click()
const ops = () => app.panel.locator('.op').evaluateAll((cards) => cards.map((card) => card.ariaLabel))

async function configText(): Promise<string> {
  await press('Edit as JSON')
  const text = await app.page.getByRole('textbox', { name: 'Config JSON' }).inputValue()
  await app.page.keyboard.press('Escape')
  return text
}

/** Opens a config for `dataset` that lies beside it. */
async function openConfig(dataset: string, settings: object): Promise<void> {
  const file = path.join(path.dirname(dataset), 'loader.json')
  writeFileSync(file, JSON.stringify({ version: 1, dataset: { path: path.basename(dataset) }, ...settings }))
  await app.open(file)
}

test('shows a fresh photo folder as batches, drawn from the tensor with normalize undone', async () => {
  await app.enter('Batch size', 5)
  await expect(entry('image')).toContainText(/float32.*5×3×224×224.*-1\.775 to 2\.03/)
  await expect(entry('label')).toContainText('int64')

  const { indices } = await shownBatch(app)
  const centres = await app.view
    .locator('.batches-transformed canvas')
    .evaluateAll((canvases: HTMLCanvasElement[]) =>
      canvases.map((canvas) => [...canvas.getContext('2d')!.getImageData(64, 64, 1, 1).data.slice(0, 3)]),
    )
  expect(centres).toEqual(indices.map((index) => (index < 6 ? PHOTO_COLOURS.blue : PHOTO_COLOURS.red)))
  await expect(app.view.getByRole('img', { name: /^Crop \d+×\d+ at/ })).toHaveCount(5)
  const blue = indices.filter((index) => index < 6).length
  await expect(app.view.getByRole('list', { name: 'Classes in this batch' })).toHaveText(`blue ${blue}red ${5 - blue}`)
  await app.expectAccessible()
})

test('steps through batches and epochs, by keyboard too', async () => {
  const first = await shownBatch(app)
  await press('Next batch', app.view)
  const second = await shownBatch(app)
  await app.page.keyboard.press(']')
  const third = await shownBatch(app)
  const epoch = [first, second, third].flatMap(({ indices }) => indices)
  expect(epoch.toSorted((a, b) => a - b)).toEqual([...Array(12).keys()])

  await app.page.keyboard.press(']')
  await expect(app.view.getByRole('textbox', { name: 'Epoch' })).toHaveValue('1')
  expect((await shownBatch(app)).indices).not.toEqual(first.indices)
  await app.page.keyboard.press('{')
  expect(await shownBatch(app)).toEqual(first)
  await app.enter('Seed', 7, app.view)
  expect((await shownBatch(app)).indices).not.toEqual(first.indices)
})

test('shows one sample across epochs', async () => {
  await app.view.getByRole('option').first().focus()
  await app.page.keyboard.press('Enter')
  const dialog = app.page.getByRole('dialog', { name: /\.png$/ })
  await expect(dialog.getByRole('figure')).toContainText([
    /^Crop/,
    /in this batch/,
    ...[0, 1, 2, 3, 4, 5].map((epoch) => `Epoch ${epoch}`),
  ])
  await app.expectAccessible()
  await app.screenshots('sample')
  await app.page.keyboard.press('Escape')
})

test('tells each rank’s share, and saves the batch that the CLI dumps, never inside the dataset', async () => {
  await app.enter('Ranks', 5, app.view)
  const rank = (number: number) => entry(`Rank ${number}`).getByRole('cell')
  await expect(rank(0)).toHaveText(['1', '3', '0', '0'])
  await expect(rank(4)).toHaveText(['1', '3', '1', '0'])
  await press('Rank 4', app.view)
  await goToBatch(app, { epoch: 2 })
  await shownBatch(app)
  await app.screenshots('ranks')

  const before = contentsOf(photos)
  const out = scratchFolder({ 'loader.json': await configText() })
  await app.answerDialogs(path.join(photos, 'batch.npz'), path.join(out, 'batch.npz'))
  await press('Save as npz', app.view)
  await expect(app.toasts).toContainText('it is inside the dataset')
  await press('Dismiss', app.toasts)
  await press('Save as npz', app.view)
  await expect(app.toasts).toContainText('Saved the batch')
  await press('Dismiss', app.toasts)
  expect(contentsOf(photos)).toEqual(before)

  const dump = runCli(['dump', 'loader.json', '--out', 'dump', '--epoch', '2', '--rank', '4', '--world-size', '5'], {
    cwd: out,
  })
  expect(dump.status, dump.stderr).toBe(0)
  const digest = (file: string) =>
    createHash('sha256')
      .update(readFileSync(path.join(out, file)))
      .digest('hex')
  expect(digest('batch.npz')).toBe(digest('dump/000000.npz'))
  await app.enter('Ranks', 1, app.view)
})

test('adds, edits, reorders and removes transforms, and undoes it all', async () => {
  const start = await shownBatch(app)
  await press('Add a transform to image')
  await pick('centerCrop')
  const crop = app.panel.getByRole('listitem', { name: 'centerCrop' })
  await app.enter('Size', -4, crop)
  await expect(crop.getByRole('alert')).toContainText('at least 1')
  await app.enter('Size', '32, 48', crop)
  // The batch before must be gone at once, and not only when the next one arrives.
  expect(await app.view.getByText('5×3×224×224').count()).toBe(0)
  await expect(entry('image')).toContainText('5×3×32×48')

  await press('Move centerCrop up')
  await press('Move centerCrop up')
  await press('Remove normalize')
  expect(await ops()).toEqual(['centerCrop', 'randomResizedCrop', 'randomHorizontalFlip'])
  await expect(entry('image')).toContainText(/uint8.*5×3×224×224/)

  for (let step = 0; step < 5; step++) await app.page.keyboard.press('ControlOrMeta+z')
  expect(await shownBatch(app)).toEqual(start)
  await app.menu('Edit', 'Redo')
  await expect(crop).toBeVisible()
})

test('has a control for overrides, exclusions, fields, the sampler and the rest', async () => {
  await press('Reset the config')
  for (const fold of ['Transforms', 'Sampling', 'Cache and errors', 'Split overrides', 'Exclusions', 'Dataset']) {
    await press(new RegExp(`^${fold}`))
  }
  await press('Add an override for train')
  await pick('Batch size')
  await app.enter('Batch size', 20)
  await app.choose('Order', 'sequential')
  await app.choose('Cache', 'decoded')
  await app.enter('Exclude a sample', 'blue/1.png')
  await app.panel.getByText('label', { exact: true }).click()

  expect((await shownBatch(app)).indices).toEqual([0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])
  await expect(entry('label')).toHaveCount(0)
  expect(JSON.parse(await configText())).toMatchObject({
    dataset: { fields: ['image'], exclude: ['blue/1.png'] },
    batchSize: 32,
    cache: 'decoded',
    splits: { train: { batchSize: 20 } },
  })
  await app.screenshots('panel')
  await app.expectAccessible()
})

test('shows the mask and the share of padding, beside text and numbers', async () => {
  const rows = [[1], [1, 2], [1, 2, 3, 4]].map((ids, row) =>
    JSON.stringify({ ids, text: `<b>row ${row}</b>`, score: row + 0.5 }),
  )
  await app.open(path.join(scratchFolder({ 'rows.jsonl': rows.join('\n') }), 'rows.jsonl'))
  await expect(entry('ids')).toContainText(/41\.7% padding.*3×4/)
  await expect(entry('#0').getByRole('cell')).toHaveText(['1, 0, 0, 0', '<b>row 0</b>', '0.5'])
  await expect(entry('#0').getByRole('img', { name: 'Mask: 75% padding' })).toBeVisible()
  await app.screenshots('padded')
})

test('asks before it runs a module, and asks again only when the module changes', async () => {
  const dataset = photoFolder()
  const [module, marker] = ['op.mjs', 'ran'].map((name) => path.join(path.dirname(dataset), name))
  const code = `import { writeFileSync } from 'node:fs'\nwriteFileSync(${JSON.stringify(marker)}, '')\nexport default (value) => value`
  writeFileSync(module, code)
  await app.dialogsShown()
  await openConfig(dataset, {
    transforms: {
      image: [
        { op: 'centerCrop', size: 8 },
        { op: 'module', path: 'op.mjs' },
      ],
    },
  })
  await expect(app.view.getByRole('alert')).toContainText('you have not allowed it')
  expect(await app.dialogsShown()).toEqual([expect.stringContaining(module)])
  expect(existsSync(marker)).toBe(false)

  await app.answerDialogs(0)
  await press('Review module…', app.view)
  await shownBatch(app)
  expect(existsSync(marker)).toBe(true)
  await app.enter('Batch size', 4)
  await expect(entry('image')).toContainText('4×3×8×8')
  expect(await app.dialogsShown()).toHaveLength(1)

  writeFileSync(module, `${code}\n// changed`)
  await app.enter('Batch size', 3)
  await expect(app.view.getByRole('alert')).toContainText('you have not allowed it')
})

test('names a corrupt image, and offers to skip it', async () => {
  await app.open(photoFolder({ 'photos/red/bad.png': 'not a picture' }))
  await expect(app.view.getByRole('alert')).toContainText('red/bad.png')
  await app.screenshots('corrupt')
  await press('Skip unreadable samples', app.view)
  await expect(app.view).toContainText('This batch skipped 1 sample: red/bad.png')
  expect((await shownBatch(app)).indices).toHaveLength(12)
})

test('offers to skip a row whose integer is missing', async () => {
  await app.open(scratchFolder({ 'birds.csv': 'name,eggs\nowl,3\nwren,\nlark,4\n' }))
  await press('Skip incomplete samples', app.view)
  await expect(app.view).toContainText('This batch skipped 1 sample: birds.csv#1')
})

test('says when the dataset vanishes, and carries on when it is back', async () => {
  const dataset = photoFolder()
  await app.open(dataset)
  const before = await shownBatch(app)
  renameSync(dataset, `${dataset}-away`)
  await press('Next batch', app.view)
  await expect(app.view.getByRole('alert')).toContainText(dataset)
  await press('Reload dataset', app.view)
  await expect(app.view.getByRole('heading', { name: 'Cannot open photos' })).toBeVisible()
  renameSync(`${dataset}-away`, dataset)
  await press('Try again', app.view)
  await expect(app.view.getByRole('textbox', { name: 'Epoch' })).toHaveValue('1')
  await app.enter('Epoch', 0, app.view)
  await expect.poll(() => shownBatch(app)).toEqual(before)
})

test('pages through a batch that is too large to show at once', async () => {
  await app.menu('File', 'Open Demo Dataset')
  await expect(entry('image')).toContainText('32×3×224×224')
  await app.screenshots('batches')
  await app.enter('Batch size', 70)
  const { checksum } = await shownBatch(app)
  await press('Later samples', app.view)
  await expect(app.view).toContainText('65 to 70 of 70')
  expect(await shownBatch(app)).toMatchObject({ checksum, indices: { length: 6 } })
})
