import { readFileSync } from 'node:fs'
import path from 'node:path'
import { realData, run, scratchFolder } from '../engine/testing/environment.js'
import { expect, pacedUserData, sharedApp, test, type App } from './support/app.js'
import { goToBatch, shownBatch } from './support/batches.js'

const settings = { batchSize: 7, workers: 3, prefetch: 5 }

async function browse(app: App, firstClass: string) {
  const view = await app.show('Browse')
  const first = view.getByRole('grid', { name: 'Samples' }).locator('[data-index="0"]')
  await expect(first).toContainText(firstClass)
  await expect(first.locator('canvas')).toBeVisible()
  await first.click()
  await expect(view.getByRole('region', { name: 'Statistics and sample' })).toContainText(`${firstClass}/`)
}

async function tuneWhileItRuns(app: App) {
  const view = await app.show('Tune')
  const chart = (name: string) => view.getByRole('group', { name, exact: true })
  await view.getByRole('button', { name: 'Run', exact: true }).click()
  for (const name of ['Throughput', 'Queue depth']) {
    await expect(chart(name).locator('.recharts-line-curve').last()).toHaveAttribute('d', /L/)
  }
  for (const [label, value, mark] of [
    ['Batch size', settings.batchSize, /batch( size)? 7/],
    ['Workers', settings.workers, /workers 3|3 workers/],
    ['Prefetch', settings.prefetch, /prefetch 5/],
  ] as const) {
    await app.enter(label, value)
    await expect(chart('Throughput')).toContainText(mark)
  }
  await view.getByRole('button', { name: 'Stop', exact: true }).click()
}

/** What the app shows at a few places, each as the exported script should print it. */
async function linesShown(app: App, samples: number) {
  await app.show('Batches')
  const last = Math.ceil(samples / settings.batchSize) - 1
  const lines = []
  for (const [epoch, batch] of [
    [0, 0],
    [0, last],
    [1, 3],
  ]) {
    await goToBatch(app, { epoch, batch })
    const { indices, checksum } = await shownBatch(app)
    const fields = `image float32 [${indices.length}, 3, 224, 224], label int64 [${indices.length}]`
    lines.push(`epoch ${epoch} batch ${batch}: ${fields}; indices ${indices.join(' ')}; checksum ${checksum}`)
  }
  return lines
}

async function exportAndRun(app: App) {
  const folder = scratchFolder()
  const view = await app.show('Export')
  await app.answerDialogs(folder)
  await view.getByRole('button', { name: 'Save to folder…' }).click()
  await expect(app.toasts).toContainText(`Exported to ${folder}`)
  expect(JSON.parse(readFileSync(path.join(folder, 'loader.json'), 'utf8'))).toMatchObject(settings)
  const script = run(process.execPath, [path.join(folder, 'loader.mjs'), '--epochs', '2'], { cwd: scratchFolder() })
  expect(script.status, script.stderr).toBe(0)
  return script.stdout.trimEnd().split('\n')
}

async function wholeJob(app: App, firstClass: string, samples: number) {
  await app.ready()
  await browse(app, firstClass)
  await tuneWhileItRuns(app)
  const shown = await linesShown(app, samples)
  const printed = await exportAndRun(app)
  expect(printed).toHaveLength(2 * Math.ceil(samples / settings.batchSize))
  expect(printed).toEqual(expect.arrayContaining(shown))
}

test.describe('with the service in the main process', () => {
  const app = sharedApp(() => ({ userData: pacedUserData() }))

  test('browses, tunes and exports the demo dataset, and the script gives the batches shown', async () => {
    await wholeJob(app, 'blossoms', 160)
  })

  test('browses, tunes and exports the flowers, and the script gives the batches shown', async () => {
    test.skip(!realData)
    await app.open(path.join(realData, 'flowers'))
    await wholeJob(app, 'daisy', 120)
  })
})

test.describe('with the service in a child process', () => {
  const app = sharedApp(() => ({ userData: pacedUserData(), env: { BATCHSCOPE_SERVICE: 'child' } }))

  test('browses, tunes and exports the demo dataset, and the script gives the batches shown', async () => {
    await wholeJob(app, 'blossoms', 160)
  })

  test('says so when that process is killed, and opens the dataset again with its edits', async () => {
    await app.show('Batches')
    const children = run('pgrep', ['-P', String(app.electron.process().pid), '-f', 'main.js serve']).stdout
    expect(children).toMatch(/^\d+\n$/)
    process.kill(Number(children), 'SIGKILL')
    await expect(app.view.getByRole('alert')).toContainText("The engine's process was killed by SIGKILL")
    await app.screenshots('service-lost')
    await app.view.getByRole('button', { name: 'Try again' }).click()
    await app.ready()
    expect((await shownBatch(app)).indices).toHaveLength(settings.batchSize)
  })
})
