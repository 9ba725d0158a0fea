import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { scratchFolder } from '../engine/testing/environment.js'
import { workload } from '../engine/tune/testing/workloads.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

test.describe.configure({ mode: 'serial' })

const RELEASED_RUN = {
  ...{ id: 'old', at: '2025-01-02T03:04:05.000Z', kind: 'live', dataset: '/data/cats', split: 'train', stepMs: 50 },
  settings: { batchSize: 16, workers: 2, prefetch: 4, cache: 'none', device: 'cpu' },
  ...{ samplesPerSecond: 320, spread: [319, 321], waitShare: 0, cpuCores: 0.1, memoryBytes: 2 ** 28, stageMs: null },
  ...{ conclusion: 'The loader keeps up.', series: [] },
}
const hang = path.join(scratchFolder(), 'hang')
const HANGS = `(value) => process.getBuiltinModule('fs').existsSync(${JSON.stringify(hang)}) ? new Promise(() => {}) : value`

const app = sharedApp(() => ({
  path: workload(64),
  userData: scratchFolder({ 'runs.json': JSON.stringify({ version: 1, data: [RELEASED_RUN] }) }),
}))

const button = (name: string) => app.view.getByRole('button', { name, exact: true })
const verdict = () => app.view.getByRole('group', { name: 'Verdict' })
const section = (name: string) => app.view.getByRole('region', { name, exact: true })
const setting = (name: string) => app.panel.getByRole('textbox', { name, exact: true })
const recommendation = () => app.view.getByRole('status', { name: 'Recommendation' })
const showTool = (name: string) => app.view.getByRole('radiogroup', { name: 'Tool' }).getByText(name).click()
const showSplit = (name: string) => app.sidebar.getByRole('radiogroup', { name: 'Split' }).getByText(name).click()
const searched = { timeout: 90_000 }

async function expectToFitSmallWindow(name: string): Promise<void> {
  await app.resize(960, 600)
  const overflow = await app.view
    .locator('.tune-body, .tune-runs, .tune-table :is(th, td)')
    .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.textContent))
  const folder = process.env.BATCHSCOPE_SCREENSHOTS
  if (folder) await app.page.screenshot({ path: path.join(folder, `${name}-960.png`) })
  expect(overflow).toEqual([])
  await app.resize(1280, 720)
}

test('a step time is read as people type it', async () => {
  await app.ready()
  await app.show('Tune')
  for (const [typed, read] of Object.entries({ '0,5': '0.5', '1e3': '1000', '1.5 s': '1500' })) {
    await app.enter('Step time', typed, app.view)
    await expect(app.view.getByRole('textbox', { name: 'Step time' })).toHaveValue(read)
  }
})

test('a result changes only what was searched, on its own split, and says when it is out of date', async () => {
  await showSplit('test')
  await showTool('Auto-tune')
  await app.enter('Time limit', 15, app.view)
  await button('Auto-tune').click()
  await expect(recommendation()).toContainText('1 worker', searched)
  await expectToFitSmallWindow('tune-auto')
  await app.enter('Step time', 1400, app.view)
  await expect(app.view).toContainText('The step time has changed')
  await app.enter('Step time', 1500, app.view)
  await app.enter('Batch size', 32)
  await expect(app.view).toContainText('The batch size has changed')
  await button('Apply').click()
  await expect(setting('Workers')).toHaveValue('1')
  await expect(setting('Batch size')).toHaveValue('32')
  await showSplit('train')
  await expect(setting('Workers')).toHaveValue('2')
  await expect(button('Apply')).toHaveCount(0)
})

test('a sweep recommends only from its grid, and leaves the cache alone', async () => {
  const transforms = { image: [{ op: 'centerCrop', size: 8 }] }
  const config = { version: 1, dataset: { path: photoFolder() }, transforms, cache: 'decoded', cacheBytes: 123_456_789 }
  await app.open(path.join(scratchFolder({ 'sweep.json': JSON.stringify(config) }), 'sweep.json'))
  await app.show('Tune')
  await showTool('Sweep')
  await app.enter('Workers to try', 2, app.view)
  await app.enter('Prefetch to try', 3, app.view)
  await button('Sweep').click()
  await expect(recommendation()).toBeVisible(searched)
  await expect(recommendation()).toContainText('is 2 workers, prefetch 3, decoded cache')
  await section('Workers by prefetch').getByRole('button').click()
  await expect(button('Applied')).toBeVisible()
  await app.show('Export')
  await app.view.getByRole('radiogroup', { name: 'File' }).getByText('loader.json').click()
  await expect(app.view).toContainText('"cacheBytes": 123456789')
})

test('Devices names the device, and times none that the data does not reach', async () => {
  await app.open(path.join(scratchFolder({ 'rows.csv': 'a,b\n1,2\n3,4\n' }), 'rows.csv'))
  await app.show('Tune')
  await showTool('Devices')
  await button('Time both devices').click()
  await expect(recommendation()).toContainText(/Collate on the CPU: .*WebGPU was not timed/, searched)
  await expect(app.view).toContainText('No field reaches WebGPU')
})

test('a hang counts as waiting, and Runs keeps each setting', async () => {
  await app.answerDialogs(0)
  await app.open(workload(64, {}, HANGS))
  await app.show('Tune')
  await showTool('Live')
  await app.enter('Step time', 100, app.view)
  await button('Run').click()
  await expect(verdict()).toContainText('Training waits')
  await app.enter('Step time', 200, app.view)
  await expect(app.view.getByRole('group', { name: 'Throughput' })).toContainText('80 needed')
  writeFileSync(hang, '')
  await expect(verdict()).toContainText(/No batch has come for \d+ s\. Training waits [1-9]/)
  await button('Stop').dblclick()
  await expect(button('Run')).toBeVisible()
  await app.enter('Batch size', 8)
  await expect(verdict()).toContainText('The batch size has changed')

  await showTool('Runs')
  await expect(section('Comparison')).toContainText(/100 ms\s*200 ms.*step times differ.*No batch has come/)
  await expectToFitSmallWindow('tune-runs')
})

test('a double click deletes one run, and Undo puts it back', async () => {
  const rows = section('Saved runs').locator('tbody tr')
  const before = await rows.allTextContents()
  expect(before.at(-1)).toMatch(/Live · cats · train.*50 ms320/)
  await rows.nth(1).getByRole('button').dblclick()
  await expect(rows).toHaveText(before.toSpliced(1, 1))
  await app.toasts.getByRole('button', { name: 'Undo' }).click()
  await expect(rows).toHaveText(before)
})
