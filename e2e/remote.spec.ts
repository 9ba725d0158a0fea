import { execFile } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { hasSshd, PASSPHRASE, startSshServer, type SshServer } from '../engine/service/testing/ssh-server.js'
import { cliPath, python, scratchFolder, warmPython } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { shownBatch } from './support/batches.js'
import { photoFolder } from './support/datasets.js'

test.skip(!hasSshd && !process.env.BATCHSCOPE_NO_SKIP, 'needs sshd')
test.describe.configure({ mode: 'serial' })

const SCRIPT = `from torch.utils.data import DataLoader

loader = DataLoader(range(12), 4)

if __name__ == "__main__":
    list(loader)
`
const photos = photoFolder({ 'train.py': SCRIPT })
const beside = (name: string): string => path.join(photos, '..', name)
let server: SshServer

const app = sharedApp(async () => {
  server = await startSshServer(scratchFolder(), cliPath)
  writeFileSync(path.join(server.home, '.bashrc'), `echo Welcome; export BATCHSCOPE_PYTHON=${warmPython}`)
  return { path: `ssh://locked${photos}`, env: { BATCHSCOPE_SSH: server.ssh } }
})
test.afterAll(() => server.close())

const dialog = (name: string) => app.page.getByRole('dialog', { name })
const button = (name: string) => app.page.getByRole('button', { name, exact: true })
const enter = (label: string, text: string) => app.enter(label, text, app.page.getByRole('dialog'))

async function logIn(): Promise<void> {
  await dialog('Log in to locked').getByLabel('Enter passphrase').fill(PASSPHRASE)
  await app.page.keyboard.press('Enter')
}

test('asks for a passphrase and for the engine, and then shows the dataset there', async () => {
  await dialog('Log in to locked').waitFor()
  await app.screenshots('remote-passphrase')
  await logIn()
  await expect(dialog('Connect to a machine')).toContainText('locked has no batchscope on the PATH')
  await app.screenshots('remote-connect')
  await enter('Engine', server.install('env/bin/batchscope'))
  await logIn()
  await expect(app.page).toHaveTitle('photos – locked – Batchscope')
  await expect(button('Machine: locked')).toBeVisible()
  await expect(app.view.locator('canvas.raster')).toHaveCount(12)
  await (await app.show('Health')).getByRole('button', { name: /^Scan/ }).first().click()
  await expect(app.view.getByRole('button', { name: 'Save report' })).toBeEnabled()
})

test('saves an export on either side', async () => {
  await app.show('Export')
  await button('Save to folder…').click()
  const picker = dialog('Choose a folder for the export on locked')
  await expect(picker.getByRole('option')).toHaveText(['photos', 'train.py'])
  await picker.getByRole('option', { name: 'photos' }).click()
  await expect(picker.getByRole('option')).toHaveText(['blue', 'red'])
  // The second half of a double click, which now lands on "blue".
  await app.page.mouse.down({ clickCount: 2 })
  await app.page.mouse.up({ clickCount: 2 })
  await expect(picker.getByRole('textbox')).toHaveValue(`${photos}/`)
  await button('Parent folder').click()
  await expect(picker.getByRole('textbox')).toHaveValue(beside('/'))
  await app.screenshots('remote-picker')
  await app.expectAccessible()
  await enter('Path', beside('out'))
  await expect(app.toasts).toContainText(`Exported to locked:${beside('out')}`)
  expect(existsSync(beside('out/loader.mjs'))).toBe(true)

  const here = scratchFolder()
  await app.answerDialogs(here)
  await button('Save to folder…').click()
  await button('Save on this computer…').click()
  await expect(app.toasts).toContainText(`Exported to ${here}`)
  expect(JSON.parse(readFileSync(path.join(here, 'loader.json'), 'utf8')).dataset.path).toBe(photos)
})

test('saves a config there, which is then the open one', async () => {
  await app.menu('File', 'Save As…')
  await expect(dialog('Save the config on locked').getByRole('textbox')).toHaveValue(beside('loader.json'))
  await expect(button('Save on this computer…')).toHaveCount(0)
  await button('Save').click()
  await expect(app.page).toHaveTitle('loader.json – locked – Batchscope')
})

test('keeps edits and their undo across a dropped link', async () => {
  await app.show('Batches')
  await app.enter('Batch size', 5)
  server.cut()
  await dialog('Log in to locked').getByRole('button', { name: 'Cancel' }).click()
  const bar = app.page.getByRole('alert', { name: 'Connection' })
  await expect(bar).toContainText('Your edits are kept')
  await app.enter('Batch size', 3)
  await app.screenshots('remote-lost')
  await button('Reconnect').click()
  await logIn()
  await expect(bar).toHaveCount(0)
  await expect.poll(async () => (await shownBatch(app)).indices).toHaveLength(3)
  await button('Undo').click()
  await expect.poll(async () => (await shownBatch(app)).indices).toHaveLength(5)
})

test('shows a script that is watched there, and opens its code', async () => {
  test.skip(!python)
  const watch = ['watch', '--', python, beside('train.py')]
  await app.show('Watch')
  await promisify(execFile)(server.install('batchscope'), watch, { env: { HOME: server.home } })
  await expect(app.view.getByText('Finished', { exact: true })).toBeVisible()
  await app.answerDialogs(0)
  await app.menu('File', 'Open File or Config…')
  await enter('Path', beside('train.py:loader'))
  await expect(app.page).toHaveTitle(/^train.py:loader – locked/)
  await expect(app.sidebar).toContainText('12 samples', { timeout: 120_000 })
  expect(await app.dialogsShown()).toContainEqual(expect.stringContaining('anything that you can do on locked'))
})

test('trusts a host key only when told to', async () => {
  await app.dialogsShown()
  await app.menu('File', 'Connect…')
  await expect(app.page.getByRole('textbox', { name: 'Engine' })).toHaveValue(/env\/bin\/batchscope$/)
  await enter('Host', 'stranger')
  await expect.poll(() => app.dialogsShown()).toEqual([expect.stringMatching(/^Trust this host key[^]*SHA256:/)])
  await expect(dialog('Connect to a machine')).toBeVisible()
  expect(readFileSync(server.knownHosts, 'utf8')).not.toContain('stranger')

  await app.answerDialogs(0)
  await enter('Engine', '~/env/bin/batchscope')
  await expect(button('Machine: stranger')).toBeVisible()
  expect(readFileSync(server.knownHosts, 'utf8')).toContain('stranger')
})

test('starts again on the machine that it was on, and leaves no engine behind', async () => {
  await app.close()
  await app.launch({ userData: app.userData, env: { BATCHSCOPE_SSH: server.ssh } })
  await expect(button('Machine: stranger')).toBeVisible()

  await app.answerDialogs(0)
  await app.page.evaluate((file) => void window.batchscope.call(-1, 'workspace.openHere', file), photos)
  await expect(button('Machine: This computer')).toBeVisible()
  await expect(app.page).toHaveTitle('photos – Batchscope')
  await app.sidebar.getByRole('button', { name: /open another dataset/ }).click()
  await expect(app.page.getByRole('menu')).toContainText('Reload')
  await expect(app.page.getByRole('menu')).not.toContainText('loader.json')
  await expect.poll(() => server.engines()).toEqual([])
})
