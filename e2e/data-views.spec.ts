import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import type { HealthReport } from '../engine/inspect/health/report/report.js'
import type { WorkspaceState } from '../engine/service/calls/workspace.js'
import { python, runPython, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

test.describe.configure({ mode: 'serial' })

const tables = scratchFolder({
  'train.csv': ',PassengerId,name,fare,Survived\n0,1,Ann,7.5,1\n1,2,Bob,8.5,0\n2,3,Cy,,1\n3,4,Di,9.5,0\n',
  'test.csv': ',PassengerId,name,fare\n0,5,Cy,\n1,6,Ed,3.5\n',
})
const app = sharedApp({ path: tables })
const button = (name: string) => app.view.getByRole('button', { name, exact: true })
const kind = (name: string) => app.view.getByRole('tab', { name })
const file = (name: string, text: string) => path.join(scratchFolder({ [name]: text }), name)
const configFile = (config: object) => file('loader.json', JSON.stringify({ version: 1, ...config }))

test('Health finds a leak behind row numbers, and its groups respect each other', async () => {
  await app.ready()
  await app.show('Health')
  await button('Scan dataset').click()
  await expect(kind('Leaks across splits')).toContainText('2')
  await button('Exclude 1 sample').dblclick()
  await expect(button('1 excluded')).toBeVisible()
  await kind('Missing values').click()
  await expect(app.view.getByRole('listitem').filter({ hasText: 'test.csv#0' })).toContainText('Stays')
  await button('Restore group').click()
  await expect(app.toasts).toContainText('Other groups exclude these')
  await expect(button('1 excluded')).toBeVisible()

  const saved = path.join(scratchFolder(), 'report.json')
  await app.answerDialogs(saved)
  await button('Save report').click()
  await app.page.getByRole('menuitem', { name: 'Save as JSON' }).click()
  await expect(app.toasts).toContainText(`Saved ${saved}`)
  const report = JSON.parse(readFileSync(saved, 'utf8')) as HealthReport
  expect(report).toMatchObject({ scanned: 5, excluded: 1, findings: [{ kind: 'missing-value', key: 'test.csv#0' }] })
})

test('scanning again takes in new files, and offers Reload when files are gone', async () => {
  const photos = photoFolder()
  await app.open(photos)
  await app.show('Health')
  await button('Scan dataset').click()
  await expect(app.view.getByRole('status')).toContainText('all 12 samples')
  writeFileSync(path.join(photos, 'red', 'new.png'), 'no picture')
  await button('Scan again').click()
  await expect(kind('Unreadable')).toContainText('1')
  for (const name of ['0', '1', '2']) rmSync(path.join(photos, 'blue', `${name}.png`))
  await button('Scan again').click()
  await button('Reload dataset').click()
  await button('Scan dataset').click()
  await expect(app.view.getByRole('status')).toContainText('all 10 samples')
})

test('Class mix counts what the batch holds', async () => {
  const dataset = { path: photoFolder({ 'photos/red/bad.png': 'no picture' }) }
  await app.open(configFile({ dataset, transforms: { image: [{ op: 'centerCrop', size: 8 }] }, onError: 'skip' }))
  await app.show('Batches')
  await expect(app.view.getByRole('list', { name: 'Classes in this batch' })).toHaveText(/blue 6\s*red 6/)
})

test('a batch shows every column and keeps its place, and Export refuses what would not load', async () => {
  const names = Array.from({ length: 130 }, (_, at) => `c${at}`)
  const rows = [0, 1, 2, 3].map((row) => names.map((_, at) => (row === 3 && at === 0 ? '' : row + at)))
  const table = file('wide.csv', [names, ...rows].join('\n'))
  await app.open(configFile({ dataset: { path: table, types: { c0: 'int64' } }, batchSize: 2 }))
  await app.show('Export')
  await expect(app.view.getByRole('alert')).toContainText(/would not load.*wide\.csv#3/)
  await expect(button('Save to folder…')).toBeDisabled()

  await app.show('Batches')
  await expect(app.view.getByRole('columnheader', { name: 'c127' })).toBeAttached()
  await button('Later columns').click()
  await expect(app.view.getByRole('columnheader', { name: 'c129' })).toBeVisible()
  await button('Next batch').click()
  await expect(app.view.getByRole('alert')).toContainText('missing')
  await app.page.evaluate(async () => {
    const reply = await window.batchscope.call(-1, 'workspace.state', undefined)
    const { sessionId, lastEdit, config } = (reply as { result: WorkspaceState }).result
    const filled = { ...config, dataset: { ...config!.dataset, fill: { c0: 9 } } }
    await window.batchscope.call(-1, 'workspace.setConfig', { sessionId, edit: lastEdit + 1, config: filled })
  })
  await expect(button('#3')).toBeVisible()
  await app.screenshots('batches-wide')
})

test('decimals and dates sort and filter by value, and search finds numbers and nested text', async () => {
  test.skip(!python, 'needs BATCHSCOPE_PYTHON')
  const table = path.join(scratchFolder(), 'rows.parquet')
  const script = `import sys, datetime, decimal, pyarrow as pa, pyarrow.parquet as pq
pq.write_table(pa.table({
  "price": [decimal.Decimal(n) for n in (10, 2, 11, -1)],
  "day": [datetime.datetime(2024, 3, n, 12) for n in (1, 2, 3, 4)],
  "big": [2**62 + n for n in (0, 2, 4, 77)],
  "note": [{"text": t} for t in ('say "hi"', "a", "b", "c")],
}), sys.argv[1])`
  runPython(script, [table])
  await app.open(table)
  await app.show('Browse')
  const indices = app.view.getByRole('rowheader')
  const big = app.view.getByRole('region', { name: 'big' })
  await expect(big).toContainText('std 32.51')
  expect(await big.evaluate((section) => section.scrollWidth <= section.clientWidth)).toBe(true)
  await app.screenshots('browse-large-numbers')
  await app.view.getByRole('columnheader', { name: 'price' }).getByRole('button').click()
  await expect(indices).toHaveText(['3', '1', '0', '2'])
  for (const [search, found] of Object.entries({ '387981': ['3'], 'say "hi"': ['0'], '': ['3', '1', '0', '2'] })) {
    await app.enter('Search', search, app.view)
    await expect(indices).toHaveText(found)
  }
  const form = app.page.getByRole('dialog', { name: 'Add a filter' })
  for (const [field, to, found] of [
    ['day', '2024-03-03', ['1', '0', '2']],
    ['price', '10', ['1', '0']],
  ] as const) {
    await button('Filter').click()
    await app.choose('Field', field, form)
    await app.enter('To', to, form)
    await expect(indices).toHaveText(found)
  }
})
