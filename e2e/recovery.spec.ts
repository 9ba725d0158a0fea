import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs'
import path from 'node:path'
import { scratchFolder } from '../engine/testing/environment.js'
import { App, expect, pacedUserData, test } from './support/app.js'
import { shownBatch } from './support/batches.js'
import { contentsOf, photoFolder } from './support/datasets.js'

const batchSizeOf = (app: App) => app.panel.getByRole('textbox', { name: 'Batch size', exact: true })
const button = (app: App, name: string) => app.view.getByRole('button', { name, exact: true })

async function startRun(app: App): Promise<void> {
  await button(app, 'Run').click()
  await expect(app.view.getByRole('group', { name: 'Verdict' })).toContainText('Training waits')
}

function savedRuns(userData: string): unknown[] {
  const file = path.join(userData, 'runs.json')
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).data : []
}

async function launchOnBatches(options: Parameters<App['launch']>[0]): Promise<App> {
  const app = await new App().launch(options)
  await app.ready()
  await app.show('Batches')
  return app
}

function savedBatchSizes(userData: string): number[] {
  const folder = path.join(userData, 'configs')
  return readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(path.join(folder, name), 'utf8')).data.config.batchSize)
}

/** Makes each file that the main process writes stop halfway, as a full disk or a killed process would. */
async function interruptWrites(app: App, how: 'full disk' | 'kill' | 'not at all'): Promise<void> {
  await app.electron.evaluate((_electron, fault) => {
    const files = process.getBuiltinModule('node:fs').promises
    const { write = files.writeFile } = files.writeFile as { write?: typeof files.writeFile }
    const halfway = async (file: string, text: string) => {
      await write(file, text.slice(0, text.length / 2))
      if (fault === 'kill') process.kill(process.pid, 'SIGKILL')
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' })
    }
    Object.assign(files, { writeFile: fault === 'not at all' ? write : Object.assign(halfway, { write }) })
    process.getBuiltinModule('node:module').syncBuiltinESMExports()
  }, how)
}

test('keeps what was saved through damaged settings, a full disk, a kill and a restart', async () => {
  const photos = photoFolder()
  const newer = JSON.stringify({ version: 99, data: 'from the future' })
  const userData = scratchFolder({ 'settings.json': newer })
  let app = await launchOnBatches({ path: photos, userData })
  await expect(app.toasts).toContainText('comes from a newer Batchscope, and was set aside')
  const [aside] = readdirSync(userData).filter((name) => name.startsWith('settings.json.newer'))
  expect(readFileSync(path.join(userData, aside), 'utf8')).toBe(newer)

  await interruptWrites(app, 'full disk')
  await app.enter('Batch size', 3)
  await expect(app.toasts.getByRole('alert')).toContainText(/could not be saved.*no space left.*Free some space/s)
  expect((await shownBatch(app)).indices).toHaveLength(3)
  await interruptWrites(app, 'not at all')
  await app.enter('Batch size', 7)
  await expect.poll(() => savedBatchSizes(userData)).toEqual([7])

  await interruptWrites(app, 'kill')
  const killed = once(app.electron.process(), 'exit')
  await batchSizeOf(app).fill('9')
  // The window may die before it acknowledges the key.
  await Promise.allSettled([app.page.keyboard.press('Enter')])
  expect(await killed).toEqual([null, 'SIGKILL'])

  app = await launchOnBatches({ path: photos, userData })
  await expect(batchSizeOf(app)).toHaveValue('7')
  await expect(app.toasts).toBeEmpty()
  await app.open(photoFolder())
  await expect(batchSizeOf(app)).toHaveValue('32')
  await app.menu('File', 'Open Recent', photos)
  await expect(batchSizeOf(app)).toHaveValue('7')
  await app.close()
})

test('keeps runs and saved files through a vanished dataset, a full disk and a kill', async () => {
  const photos = photoFolder()
  const out = scratchFolder({ 'trace.json': 'earlier', 'loader.mjs': 'earlier' })
  const earlier = contentsOf(out)
  const userData = pacedUserData()
  let app = await new App().launch({ path: photos, userData })
  await app.ready()
  await app.show('Tune')
  await startRun(app)

  await interruptWrites(app, 'full disk')
  renameSync(photos, `${photos}-moved`)
  await expect(app.view).toContainText(/The run stopped.*Cannot read .*\.png.* is gone or empty/s)
  await expect(button(app, 'Reload dataset')).toBeVisible()
  await expect(app.toasts).toContainText(/Your runs could not be saved.*no space left/s)
  renameSync(`${photos}-moved`, photos)

  await app.answerDialogs(path.join(out, 'trace.json'), out, 0)
  await button(app, 'Save trace').click()
  await expect(app.toasts).toContainText(/no space left to write \S*trace\.json/)
  await app.show('Export')
  await button(app, 'Save to folder…').click()
  await expect(app.toasts).toContainText(/no space left to write \S*loader\.mjs/)
  expect(contentsOf(out)).toEqual(earlier)

  // The run that found no space goes with the next save of anything.
  await interruptWrites(app, 'not at all')
  await app.enter('Batch size', 4)
  await expect.poll(() => savedRuns(userData)).toHaveLength(1)

  await app.show('Tune')
  await startRun(app)
  await interruptWrites(app, 'kill')
  const killed = once(app.electron.process(), 'exit')
  await Promise.allSettled([button(app, 'Stop').click()])
  expect(await killed).toEqual([null, 'SIGKILL'])

  app = await new App().launch({ path: photos, userData })
  await app.ready()
  await app.show('Tune')
  await startRun(app)
  await expect(app.toasts).toBeEmpty()
  await app.close()
  expect(savedRuns(userData)).toHaveLength(2)
})

test('recovers from a window that crashes during a run, and quits cleanly in the middle of decoding', async () => {
  const app = await launchOnBatches({ userData: pacedUserData() })
  await app.enter('Batch size', 160)
  await expect.poll(() => readdirSync(app.userData)).toContain('configs')

  await test.step('a batch is saved even though its view is left meanwhile', async () => {
    const out = scratchFolder()
    await app.answerDialogs(path.join(out, 'batch.npz'))
    await app.page.evaluate(async () => {
      const saved = window.batchscope.call(-1, 'batches.save', { epoch: 1, batch: 0, rank: 0, worldSize: 1 })
      const leave = (): Promise<unknown> => window.batchscope.call(-2, 'batches.rest', undefined).then(() => false)
      while (!(await Promise.race([saved, leave()])));
    })
    expect(readdirSync(out)).toEqual(['batch.npz'])
  })
  await app.show('Tune')
  await startRun(app)

  // Playwright's page does not outlive a crash, so the rest goes through the main process.
  const inPage = (script: string) =>
    app.electron.evaluate(
      ({ BrowserWindow }, code) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(code),
      script,
    )
  await app.electron.evaluate(
    ({ BrowserWindow }) =>
      new Promise<void>((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0]
        webContents.once('did-finish-load', () => resolve())
        process.kill(webContents.getOSProcessId(), 'SIGKILL')
      }),
  )
  await expect
    .poll(() => inPage('document.body.innerText'))
    .toMatch(/Demo dataset.*192 samples.*The window crashed and was reloaded/s)
  expect(await inPage('document.body.innerText')).toContain('The run in Tune stopped with the window')
  await expect.poll(() => savedRuns(app.userData)).toHaveLength(1)

  const size = await inPage(`(async () => {
    const show = (epoch) => batchscope.call(-1 - epoch, 'batches.show', {
      position: { epoch, batch: 0, rank: 0, worldSize: 1 }, side: 16, first: 0, count: 1,
    })
    const [first] = Array.from({ length: 50 }, (_, epoch) => show(epoch))
    return (await first).result.size
  })()`)
  expect(size).toBe(160)
  const exited = once(app.electron.process(), 'exit')
  await app.electron.close()
  expect(await exited).toEqual([0, null])
})
