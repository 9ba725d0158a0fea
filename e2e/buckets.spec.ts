import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { StandIn } from '../engine/storage/testing/server.js'
import { projectRoot, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const PHOTOS = 2000
const server = new StandIn()
const app = sharedApp(async () => {
  await server.start()
  const picture = readFileSync(path.join(projectRoot, 'assets/icon.png'))
  for (let at = 0; at < PHOTOS; at++) server.files.set(`photos/${at % 2 ? 'cat' : 'dog'}/${at}.png`, picture)
  return { path: scratchFolder(), env: { ...server.environment, BATCHSCOPE_CACHE: scratchFolder() } }
})
test.afterAll(() => server.close())

test('opens a URL, downloads only what it shows, and stores no secret', async () => {
  await app.view.getByRole('button', { name: 'Open URL…' }).click()
  const box = app.page.getByRole('dialog').getByRole('textbox', { name: 'URL' })
  await box.fill(`${server.origin.replace('//', '//me:hunter2@')}/photos`)
  await app.screenshots('open-url')
  await box.press('Enter')
  await expect(app.sidebar.locator('.sidebar-row', { hasText: 'cat' })).toContainText('1,000')
  await expect(app.view.getByRole('gridcell').first().locator('canvas, img')).toBeVisible()
  await expect(app.view.getByRole('button', { name: 'Download and measure' })).toBeVisible()
  await app.screenshots('url-browse')
  expect(server.seen.length).toBeLessThan(PHOTOS / 4)
  const stored = (): string =>
    readdirSync(app.userData, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.json'))
      .map((name) => readFileSync(path.join(app.userData, name), 'utf8'))
      .join()
  await expect.poll(stored).toContain('//***@127.0.0.1')
  expect(stored() + (await app.page.content())).not.toContain('hunter2')
})
