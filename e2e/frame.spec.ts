import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { projectRoot, scratchFolder } from '../engine/testing/environment.js'
import { App, expect, sharedApp, test } from './support/app.js'
import { shownBatch } from './support/batches.js'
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
  await expect(app.sidebar.getByRole('listitem').filter({ hasText: 'price' })).toContainText('text')
})

test('offers a way on when an excluded row is gone, or an override names no split', async () => {
  const folder = scratchFolder({ 'train.csv': 'x\n10\n11\n12\n', 'val.csv': 'x\n20\n21\n' })
  const file = path.join(scratchFolder(), 'loader.json')
  writeFileSync(file, JSON.stringify({ version: 1, dataset: { path: folder }, splits: { valid: { batchSize: 1 } } }))
  const button = (name: string) => app.view.getByRole('button', { name })
  await app.open(file)
  await app.show('Batches')
  await expect(app.view.getByRole('alert')).toContainText('"splits.valid"')
  await app.screenshots('stray-override')
  await button('Give it to val').click()
  await app.sidebar.getByText('val', { exact: true }).click()
  await expect.poll(async () => (await shownBatch(app)).indices).toEqual([0])
  await app.menu('Edit', 'Undo')
  await expect(button('Give it to val')).toBeVisible()
  await expect(app.sidebar.getByRole('radio', { name: 'val 2' })).toBeChecked()
  await button('Remove this override').click()

  await app.panel.getByRole('button', { name: /^Exclusions/ }).click()
  await app.enter('Exclude a sample', 'val.csv#0')
  await expect.poll(async () => (await shownBatch(app)).indices).toEqual([1])
  await expect.poll(() => callMain('workspace.state')).toHaveProperty('result.config.dataset.excludeDigests')
  writeFileSync(path.join(folder, 'val.csv'), 'x\n21\n22\n23\n')
  await app.menu('File', 'Reload Dataset')
  await expect(app.view.getByRole('alert')).toContainText('its row has changed or is gone')
  await app.screenshots('lost-exclusion')
  await button('Remove this exclusion').click()
  await expect.poll(async () => (await shownBatch(app)).indices).toEqual([0, 1, 2])
})

test('shows a file that the system hands over before the app is ready', async () => {
  const script = `
    import { app } from 'electron'
    import ${JSON.stringify(pathToFileURL(path.join(projectRoot, 'dist/src/main/index.js')))}
    if (!app.isReady()) app.emit('open-file', { preventDefault() {} }, ${JSON.stringify(photoFolder())})`
  const early = await new App().launch({ entry: path.join(scratchFolder({ 'start.mjs': script }), 'start.mjs') })
  await expect(early.page).toHaveTitle('photos – Batchscope')
  await early.close()
})

test('keeps the page sandboxed, under its content security policy', async () => {
  expect(await app.page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined'])
  const preferences = await app.electron.evaluate(({ BrowserWindow }) => {
    const contents = BrowserWindow.getAllWindows()[0].webContents as unknown as { getLastWebPreferences(): object }
    return contents.getLastWebPreferences()
  })
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })
  const permission = app.page.evaluate(async () => (await navigator.permissions.query({ name: 'camera' })).state)
  expect(await permission).toBe('denied')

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
