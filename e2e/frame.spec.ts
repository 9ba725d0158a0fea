import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { projectRoot, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

const app = sharedApp()
const callMain = (name: string, input?: unknown) =>
  app.page.evaluate((message) => window.batchscope.call(-1, message.name, message.input), { name, input })

test('opens the demo dataset and describes it', async () => {
  await app.ready()
  await expect(app.sidebar.getByRole('region', { name: 'Format' })).toContainText('image-folder')
  await expect(app.sidebar.getByRole('radio', { name: 'train 160' })).toBeChecked()
  await expect(app.sidebar.getByRole('region', { name: 'Fields' })).toContainText('uint8 3×?×?')
  await expect(app.sidebar.getByRole('region', { name: 'Classes' })).toContainText('mountains')
})

test('is driven by the keyboard and the menu', async () => {
  const { keyboard } = app.page
  const tab = (name: string) => app.page.getByRole('tablist', { name: 'Views' }).getByRole('tab', { name })
  await keyboard.press('ControlOrMeta+3')
  await expect(tab('Batches')).toHaveAttribute('aria-selected', 'true')
  await keyboard.press('ControlOrMeta+j')
  await expect(app.panel).toBeHidden()
  await app.menu('View', 'Toggle Config Panel')
  await expect(app.panel).toBeVisible()

  await app.sidebar.getByRole('button', { name: /open another dataset/ }).focus()
  await keyboard.press('Tab')
  await keyboard.press('Tab')
  await keyboard.press('ArrowDown')
  await expect(app.sidebar.getByRole('radio', { name: 'val 32' })).toBeChecked()
  await keyboard.press('Tab')
  await keyboard.press('Tab')
  await expect(tab('Batches')).toBeFocused()
  await keyboard.press('Home')
  await expect(tab('Browse')).toHaveAttribute('aria-selected', 'true')

  await keyboard.press('ControlOrMeta+/')
  await expect(app.page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible()
  await keyboard.press('Escape')
  await expect(app.page.getByRole('dialog')).toBeHidden()
})

test('opens by dialog, by drop and from the recent list', async () => {
  const photos = photoFolder()
  const table = path.join(scratchFolder({ 'scores.csv': 'name,score\nada,1\nbo,2\n' }), 'scores.csv')
  await app.answerDialogs(photos)
  await app.menu('File', 'Open Folder…')
  await expect(app.sidebar).toContainText('12 samples')

  const session = await app.page.context().newCDPSession(app.page)
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 600,
      y: 400,
      data: { items: [], files: [table], dragOperationsMask: 1 },
    })
  }
  await expect(app.sidebar).toContainText('2 samples')
  await expect(app.page).toHaveTitle('scores.csv – Batchscope')

  await app.menu('File', 'Open Recent', photos)
  await expect(app.page).toHaveTitle('photos – Batchscope')
  await app.ready()
  await app.menu('File', 'Close Dataset')
  await expect(app.view.getByRole('heading', { name: 'Open a dataset' })).toBeVisible()
  await app.expectAccessible()
  await app.screenshots('welcome')
  await app.view.getByRole('button', { name: /^scores\.csv/ }).click()
  await expect(app.sidebar.getByRole('region', { name: 'Fields' })).toContainText('score')
})

test('names the file or key of bad input, and the fix, and stays usable', async () => {
  const folder = scratchFolder({
    'typo.json': JSON.stringify({ version: 1, dataset: { path: '.' }, batchsize: 8 }),
    'broken.json': '{ "version": 1,\n}',
  })
  mkdirSync(path.join(folder, 'empty'))
  const cases = [
    ['absent', /absent[^]*Check/],
    ['empty', /empty.*\..*\./],
    ['broken.json', /broken\.json.*line 2.*trailing commas/],
    ['typo.json', /Unknown key "batchsize"\. Did you mean "batchSize"\?/],
  ] as const
  for (const [name, message] of cases) {
    await app.open(path.join(folder, name))
    await expect(app.view.getByRole('alert')).toContainText(message)
  }
  writeFileSync(path.join(folder, 'typo.json'), JSON.stringify({ version: 1, dataset: { path: photoFolder() } }))
  await app.view.getByRole('button', { name: 'Try again' }).click()
  await expect(app.sidebar).toContainText('12 samples')
})

test('lets an ambiguous table be settled from its error', async () => {
  const text = 'item,price\nbolt,"1,200"\nnut,"2,500"\ncog,"3,750"\n'
  await app.open(path.join(scratchFolder({ 'prices.csv': text }), 'prices.csv'))
  await expect(app.view.getByRole('alert')).toContainText('could be a fraction or thousands')
  await app.expectAccessible()
  await app.screenshots('ambiguous')
  await app.panel.getByRole('button', { name: 'Add to types' }).click()
  await app.enter('Field name', 'price')
  await app.choose('price', 'text')
  await expect(app.sidebar.getByRole('listitem').filter({ hasText: 'price' })).toContainText('string')
})

test('keeps the page sandboxed, under its content security policy', async () => {
  expect(await app.page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined'])
  const preferences = await app.electron.evaluate(({ BrowserWindow }) => {
    const contents = BrowserWindow.getAllWindows()[0].webContents as unknown as { getLastWebPreferences(): object }
    return contents.getLastWebPreferences()
  })
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })

  const ran = await app.page.evaluate(() => {
    document.head.append(Object.assign(document.createElement('script'), { text: 'window.name = "ran"' }))
    return window.name === 'ran'
  })
  expect(ran).toBe(false)
  await expect.poll(() => app.errors.join()).toContain('Content Security Policy')
  app.errors.length = 0
  expect(await app.page.evaluate(() => window.open('about:blank'))).toBeNull()
})

test('refuses malformed messages, and messages from another window', async () => {
  const refused = (reason: RegExp) => ({ error: { code: 'USAGE', message: expect.stringMatching(reason) } })
  expect(await callMain('workspace.erase')).toMatchObject(refused(/no call named "workspace.erase"/))
  expect(await callMain('tune.setPython', 'python')).toMatchObject(refused(/no call named/))
  expect(await callMain('workspace.open', 7)).toMatchObject(refused(/expected string/))
  expect(await callMain('workspace.setConfig', { sessionId: 1, edit: 1, config: {} })).toMatchObject(refused(/version/))
  expect(await callMain('app.formats')).toEqual({ result: expect.arrayContaining(['csv']) })

  const fromStranger = await app.electron.evaluate(
    async ({ BrowserWindow }, preload) => {
      const stranger = new BrowserWindow({ show: false, webPreferences: { preload } })
      await stranger.loadURL('about:blank')
      const reply = await stranger.webContents.executeJavaScript('batchscope.call(1, "app.formats")')
      stranger.destroy()
      return reply
    },
    path.join(projectRoot, 'dist/src/preload/bridge.cjs'),
  )
  expect(fromStranger).toMatchObject(refused(/did not come from the main window/))
})

test('never leaves its page', async () => {
  const prevented = await app.electron.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0]
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented))
        void webContents.executeJavaScript('location.href = "index.css"')
      }),
  )
  expect(prevented).toBe(true)
})
