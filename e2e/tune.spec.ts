import { readFileSync } from 'node:fs'
import path from 'node:path'
import { python, scratchFolder } from '../engine/testing/environment.js'
import { processesRunning } from '../engine/tune/testing/workloads.js'
import { expect, sharedApp, test } from './support/app.js'

test.describe.configure({ mode: 'serial' })

// The app's temporary folder is in the command line of every Python process that it starts.
const temporary = scratchFolder()
const app = sharedApp({ env: { TMPDIR: temporary } })

const button = (name: string) => app.view.getByRole('button', { name, exact: true })
const group = (name: string) => app.view.getByRole('group', { name, exact: true })
const section = (name: string) => app.view.getByRole('region', { name, exact: true })
const setting = (name: string) => app.panel.getByRole('textbox', { name, exact: true })
const recommendation = () => app.view.getByRole('status', { name: 'Recommendation' })
const showTool = (name: string) => app.view.getByRole('radiogroup', { name: 'Tool' }).getByText(name).click()
const searched = { timeout: 90_000 }

test('a run charts the loader, follows changes and saves a trace', async () => {
  await app.ready()
  await app.show('Tune')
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

test('auto-tune can be cancelled, and its choice applied', async () => {
  await app.enter('Step time', 2000, app.view)
  await showTool('Auto-tune')
  await button('Auto-tune').click()
  await expect(app.view.getByRole('progressbar')).toBeVisible()
  await button('Cancel').click()
  await expect(app.view).toContainText('Cancelled. Nothing was changed.')
  await expect(setting('Workers')).toHaveValue('2')

  await button('Auto-tune').click()
  await expect(recommendation()).toContainText('keeps up is 1 worker, prefetch 1, no cache', searched)
  await app.screenshots('tune-auto')
  await button('Apply').click()
  await expect(setting('Workers')).toHaveValue('1')
  await expect(setting('Prefetch')).toHaveValue('1')
  await expect(button('Applied')).toBeDisabled()
})

test('both collate devices are timed, and a software adapter is never offered', async () => {
  await showTool('Devices')
  await button('Time both devices').click()
  await expect(recommendation()).toBeVisible(searched)
  await expect(section('WebGPU')).toContainText(/upload [\d.,]+ ms\s*compute [\d.,]+ ms\s*readback [\d.,]+ ms/)
  const text = await section('WebGPU').innerText()
  expect(text.includes('Software, not a GPU')).toBe(/swiftshader|llvmpipe|basic render/i.test(text))
  await expect(recommendation()).toContainText('Collate on the CPU')
  await app.screenshots('tune-devices')
})

test('a sweep draws a heat map, whose cells apply their settings', async () => {
  await showTool('Sweep')
  await app.enter('Workers to try', '1, many', app.view)
  await expect(button('Sweep')).toBeDisabled()
  await app.enter('Workers to try', '1, 2', app.view)
  await app.enter('Prefetch to try', '1, 5', app.view)
  await button('Sweep').click()
  await expect(recommendation()).toBeVisible(searched)
  await expect(section('Workers by prefetch').getByRole('button')).toHaveCount(4)
  await expect(section('Throughput against memory').locator('.recharts-scatter-symbol')).toHaveCount(4)
  await app.view.getByRole('button', { name: /^Apply 2 workers and prefetch 5/ }).click()
  await expect(setting('Prefetch')).toHaveValue('5')
  await app.screenshots('tune-sweep')
  await app.expectAccessible()
})

test('real PyTorch is charted beside the engine, and its settings reach the config', async () => {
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
  await expect(rows.filter({ hasText: 'Live' }).last()).toContainText(/prefetch 4\s*flat out/)
  for (const text of ['250 ms', 'Auto-tune']) await rows.filter({ hasText: text }).locator('label').click()
  await expect(section('Comparison')).toContainText(/batch 4, 2 workers, prefetch 3\s*batch 4, 1 worker, prefetch 1/)
  await app.screenshots('tune-runs')
  await app.expectAccessible()
})
