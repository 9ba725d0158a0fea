import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { python, scratchFolder } from '../engine/testing/environment.js'
import { processesRunning, WAITS_10_MS, workload } from '../engine/tune/testing/workloads.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder, smallTable } from './support/datasets.js'

test.describe.configure({ mode: 'serial' })

const RELEASED_RUN = {
  ...{ id: 'old', at: '2025-01-02T03:04:05.000Z', kind: 'live', dataset: '/data/cats', split: 'train', stepMs: 50 },
  settings: { batchSize: 16, workers: 2, prefetch: 4, cache: 'none', device: 'cpu' },
  ...{ samplesPerSecond: 320, spread: [319, 321], waitShare: 0, cpuCores: 0.1, memoryBytes: 2 ** 28, stageMs: null },
  ...{ conclusion: 'The loader keeps up.', series: [] },
}
const hang = path.join(scratchFolder(), 'hang')
/** An op that sleeps lets a loader run flat out with hardly any CPU. */
const SLEEPS_OR_HANGS = `(value) => process.getBuiltinModule('fs').existsSync(${JSON.stringify(hang)}) ? new Promise(() => {}) : (${WAITS_10_MS})(value)`

// The app's temporary folder is in the command line of every Python process that it starts.
const temporary = scratchFolder()
const app = sharedApp(() => ({
  path: smallTable(),
  userData: scratchFolder({ 'runs.json': JSON.stringify({ version: 1, data: [RELEASED_RUN] }) }),
  env: { TMPDIR: temporary },
}))

const button = (name: string) => app.view.getByRole('button', { name, exact: true })
const group = (name: string) => app.view.getByRole('group', { name, exact: true })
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

/** Opens a config in Tune, and allows its module. */
async function openWithModule(config: string): Promise<void> {
  await app.answerDialogs(0)
  await app.open(config)
  await app.show('Tune')
}

test('a step time is read as people type it', async () => {
  await app.ready()
  await app.show('Tune')
  for (const [typed, read] of Object.entries({ '0,5': '0.5', '1e3': '1000', '1.5 s': '1500' })) {
    await app.enter('Step time', typed, app.view)
    await expect(app.view.getByRole('textbox', { name: 'Step time' })).toHaveValue(read)
  }
})

test('an empty Workers shows the default, and steps from it', async () => {
  await expect(setting('Workers')).toHaveAttribute('placeholder', /^\d+ auto$/)
  const implied = parseInt((await setting('Workers').getAttribute('placeholder'))!)
  expect(implied).toBeGreaterThanOrEqual(2)
  for (const [key, by] of Object.entries({ ArrowUp: 1, ArrowDown: -1 })) {
    await setting('Workers').press(key)
    await expect(setting('Workers')).toHaveValue(String(implied + by))
    await app.enter('Workers', '')
  }
})

test('Devices names the device, and times none that the data does not reach', async () => {
  await showTool('Devices')
  await button('Time both devices').click()
  await expect(recommendation()).toContainText(/Collate on the CPU: .*WebGPU was not timed/, searched)
  await expect(app.view).toContainText('No field reaches WebGPU')
})

test('a run charts the loader, follows changes and saves a trace', async () => {
  await openWithModule(workload(64, {}, SLEEPS_OR_HANGS))
  await showTool('Live')
  await app.enter('Step time', '', app.view)
  await app.enter('Batch size', 4)
  await app.screenshots('tune-empty')
  await button('Run').click()
  await expect(group('Verdict')).toContainText(/Flat out, the loader gives [\d,.]+ samples a second\..* of worker time/)
  for (const track of ['Throughput', 'Queue depth', 'Consumer wait', 'CPU', 'Memory']) {
    await expect(group(track).locator('.recharts-line-curve').last()).toHaveAttribute('d', /L/)
  }
  await expect(group('Time per sample')).toContainText(/read.*decode.*transform.*collate/)
  await expect(app.view.getByRole('list', { name: 'Phases' })).toContainText(/Steady state [\d,.]+ samples\/s/)

  await app.enter('Prefetch', 3)
  await expect(group('Throughput')).toContainText('prefetch 3')
  await expect(group('Queue depth')).toContainText('bound 3')
  await app.enter('Step time', 250, app.view)
  await expect(group('Throughput')).toContainText('16 needed')
  await expect(group('Verdict')).toContainText('The loader keeps up')
  await expect(group('Queue depth').locator('.recharts-reference-line')).toHaveCount(2)
  await button('Stop').click()
  await expect(button('Run')).toBeVisible()
  await expect(group('Memory')).toContainText(/\d s/)
  await group('CPU')
    .locator('.tune-chart')
    .hover({ position: { x: 46, y: 20 } })
  await expect(group('Queue depth')).toContainText('bound 4')
  await group('Verdict').hover()
  await expect(group('Queue depth')).toContainText('bound 3')

  const file = path.join(scratchFolder(), 'trace.json')
  await app.answerDialogs(file)
  await app.screenshots('tune-live')
  await app.expectAccessible()
  await button('Save trace').click()
  await expect(app.toasts).toContainText('Saved the trace')
  expect(JSON.parse(readFileSync(file, 'utf8')).traceEvents).toEqual(
    expect.arrayContaining([expect.objectContaining({ name: 'thread_name', args: { name: 'Worker 2' } })]),
  )
})

test('auto-tune can be cancelled, changes only what it searched on its own split, and says when it is out of date', async () => {
  await showSplit('test')
  await app.enter('Step time', 2000, app.view)
  await showTool('Auto-tune')
  // Otherwise the search could end before the click on Cancel.
  writeFileSync(hang, '')
  await button('Auto-tune').click()
  await expect(app.view.getByRole('progressbar')).toBeVisible()
  await button('Cancel').click()
  await expect(app.view).toContainText('Cancelled. Nothing was changed.')
  rmSync(hang)
  await expect(setting('Workers')).toHaveValue('')

  await button('Auto-tune').click()
  await expect(recommendation()).toContainText('keeps up is 1 worker, prefetch 1, no cache', searched)
  await app.screenshots('tune-auto')
  await expectToFitSmallWindow('tune-auto')
  await app.enter('Step time', 1400, app.view)
  await expect(app.view).toContainText('The step time has changed')
  await app.enter('Step time', 2000, app.view)
  await app.enter('Batch size', 32)
  await expect(app.view).toContainText('The batch size has changed')
  await button('Apply').click()
  await expect(setting('Workers')).toHaveValue('1')
  await expect(setting('Prefetch')).toHaveValue('1')
  await expect(setting('Batch size')).toHaveValue('32')
  await app.enter('Batch size', 4)
  await expect(button('Applied')).toBeDisabled()
  await showSplit('train')
  await expect(setting('Workers')).toHaveValue('')
  await expect(button('Apply')).toHaveCount(0)
})

test('a hang counts as waiting, and Runs keeps each setting', async () => {
  await app.enter('Batch size', 16)
  await showTool('Live')
  await app.enter('Step time', 100, app.view)
  await button('Run').click()
  await expect(group('Verdict')).toContainText('Training waits')
  await app.enter('Step time', 200, app.view)
  await expect(group('Throughput')).toContainText('80 needed')
  writeFileSync(hang, '')
  await expect(group('Verdict')).toContainText(/No batch has come for \d+ s\. Training waits [1-9]/)
  await button('Stop').dblclick()
  await expect(button('Run')).toBeVisible()
  await app.enter('Batch size', 8)
  await expect(group('Verdict')).toContainText('The batch size has changed')

  await showTool('Runs')
  await expect(section('Comparison')).toContainText(/100 ms\s*200 ms.*step times differ.*No batch has come/)
  await expectToFitSmallWindow('tune-runs')
})

test('a sweep maps its grid and recommends from it, and a cell leaves the cache alone', async () => {
  const folder = scratchFolder({ 'op.mjs': `export default ${WAITS_10_MS}` })
  const image = [
    { op: 'centerCrop', size: 8 },
    { op: 'module', path: 'op.mjs' },
  ]
  const settings = { transforms: { image }, batchSize: 4, cache: 'decoded', cacheBytes: 123_456_789 }
  const file = path.join(folder, 'loader.json')
  writeFileSync(file, JSON.stringify({ version: 1, dataset: { path: photoFolder() }, ...settings }))
  await openWithModule(file)
  await app.enter('Step time', 2000, app.view)
  await showTool('Sweep')
  await app.enter('Workers to try', '1, many', app.view)
  await expect(button('Sweep')).toBeDisabled()
  await app.enter('Workers to try', '2, 3', app.view)
  await app.enter('Prefetch to try', '3, 5', app.view)
  await button('Sweep').click()
  await expect(recommendation()).toContainText('is 2 workers, prefetch 3, decoded cache', searched)
  await expect(section('Workers by prefetch').getByRole('button')).toHaveCount(4)
  await expect(section('Throughput against memory').locator('.recharts-scatter-symbol')).toHaveCount(4)
  await app.view.getByRole('button', { name: /^Apply 2 workers and prefetch 3/ }).click()
  await expect(button('Applied')).toBeVisible()
  await app.view.getByRole('button', { name: /^Apply 2 workers and prefetch 5/ }).click()
  await expect(setting('Prefetch')).toHaveValue('5')
  await app.screenshots('tune-sweep')
  await app.expectAccessible()

  await app.show('Export')
  await app.answerDialogs(folder, 0)
  await button('Save to folder…').click()
  await expect(app.toasts).toContainText('Exported')
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ prefetch: 5, cacheBytes: 123_456_789 })
  await app.show('Tune')
  await expect(recommendation()).toContainText(/^The cheapest/)
})

test('both collate devices are timed, and a software adapter is never offered', async () => {
  await app.open(workload(64, { batchSize: 4, prefetch: 5 }))
  await app.show('Tune')
  await showSplit('test')
  await app.panel.getByRole('button', { name: 'Add a transform to image' }).click()
  await app.page.getByRole('menuitem', { name: 'normalize' }).click()
  await showTool('Devices')
  await button('Time both devices').click()
  await expect(recommendation()).toBeVisible(searched)
  await expect(section('WebGPU')).toContainText(/upload [\d.,]+ ms\s*compute [\d.,]+ ms\s*readback [\d.,]+ ms/)
  const text = await section('WebGPU').innerText()
  expect(text.includes('Software, not a GPU')).toBe(/swiftshader|llvmpipe|basic render/i.test(text))
  await expect(recommendation()).toContainText('Collate on the CPU')
  await app.screenshots('tune-devices')
})

test('real PyTorch is charted beside the engine, and its settings reach only the split that was measured', async () => {
  test.skip(!python, 'needs BATCHSCOPE_PYTHON')
  await showTool('PyTorch')
  await app.answerDialogs(path.join(temporary, 'no-python'))
  await button('Choose…').click()
  await expect(group('Python')).toContainText('there is no such file')
  await button('Detect').click()
  await expect(group('Python')).toContainText(python)

  await button('Measure PyTorch').click()
  await expect.poll(() => processesRunning(`${temporary}/batchscope-python`)).not.toEqual([])
  await button('Cancel').click()
  await expect(app.view).toContainText('Cancelled')
  expect(processesRunning(`${temporary}/batchscope-python`)).toEqual([])

  await button('Measure PyTorch').click()
  await expect(recommendation()).toContainText(/keeps up is num_workers=\d/, searched)
  await expect(section('PyTorch beside Batchscope').locator('.recharts-bar:has(.recharts-rectangle)')).toHaveCount(2)
  await expect(button('In the export')).toBeVisible()
  await expect(setting('Prefetch')).toHaveValue('5')
  await app.screenshots('tune-pytorch')
  await expect(app.panel.getByRole('note')).toContainText(/Its own: transforms, pytorch/i)
  await showSplit('train')
  await expect(app.panel.getByRole('button', { name: /^Transforms/ })).toContainText('0 ops')
  await app.show('Export')
  await app.view.getByRole('radiogroup', { name: 'Target' }).getByText('Plain PyTorch').click()
  await expect(app.view).toContainText('are not measured on PyTorch yet')
})

test('runs survive a restart, and any two compare', async () => {
  const { userData } = app
  await app.close()
  await app.launch({ userData })
  await app.ready()
  await app.show('Tune')
  await expect(app.view.getByRole('textbox', { name: 'Step time' })).toHaveValue('2000')
  await showTool('Runs')
  const rows = section('Saved runs').locator('tbody tr')
  await expect(rows.filter({ hasText: 'Batchscope' })).toHaveCount(python ? 1 : 0)
  await expect(rows.filter({ hasText: 'Live · data' }).last()).toContainText(/prefetch 4\s*flat out/)
  for (const text of ['250 ms', 'Auto-tune']) await rows.filter({ hasText: text }).locator('label').click()
  await expect(section('Comparison')).toContainText(/batch 4, 2 workers, prefetch 3\s*batch 4, 1 worker, prefetch 1/)
  await app.screenshots('tune-runs')
  await app.expectAccessible()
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

test('Auto-tune and Live need the same rate of a split that is smaller than a batch', async () => {
  await app.open(smallTable())
  await app.show('Tune')
  await app.enter('Step time', 100, app.view)
  await showTool('Auto-tune')
  await button('Auto-tune').click()
  await expect(recommendation()).toContainText('the 20 needed', searched)
  await showTool('Live')
  await button('Run').click()
  await expect(group('Throughput')).toContainText('20 needed')
  await expect(app.view.getByRole('list', { name: 'Phases' })).toContainText('First epoch too short to time')
  await button('Stop').click()
})
