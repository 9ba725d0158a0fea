import { readFileSync } from 'node:fs'
import path from 'node:path'
import type { Locator } from '@playwright/test'
import type { Config } from '../engine/config/schema.js'
import type { HealthReport } from '../engine/inspect/health/report/report.js'
import { encodeJpeg } from '../engine/media/encode.js'
import { encodePng } from '../engine/media/testing/png.js'
import type { Raster } from '../engine/media/raster.js'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const MARKUP_KEY = 'train/cats/<b>bold.jpg'

/** Ripples that differ with the seed, and are the same picture at any size. */
function ripples(seed: number, width = 120, height = 90): Raster {
  const pixels = new Uint8Array(width * height * 3).map((_, at) => {
    const [x, y] = [((Math.floor(at / 3) % width) + 0.5) / width, (Math.floor(at / 3 / width) + 0.5) / height]
    return 128 + 100 * Math.sin(8 * (x * Math.cos(seed) + y * Math.sin(seed)) + seed * seed + (at % 3))
  })
  return { width, height, channels: 3, pixels }
}

function faultyDataset(): string {
  const photo = (seed: number): Uint8Array => encodeJpeg(ripples(seed), 90)
  const files: Record<string, Uint8Array | string> = {
    [MARKUP_KEY]: 'not a picture',
    'train/cats/page.jpg': '<html>Not found</html>',
    'train/dogs/cut.jpg': photo(30).subarray(0, 1200),
    'train/dogs/renamed.jpg': encodePng(ripples(31)),
    'train/cats/leak-0.jpg': encodeJpeg(ripples(0, 240, 180), 60),
    'train/cats/leak-1.jpg': photo(1),
    'train/birds/only.jpg': photo(32),
  }
  for (let seed = 0; seed < 12; seed++) {
    files[`${seed < 4 ? 'val' : 'train'}/${seed % 4 < 2 ? 'cats' : 'dogs'}/${seed}.jpg`] = photo(seed)
  }
  return scratchFolder(files)
}

const app = sharedApp(() => ({ path: faultyDataset() }))
const button = (name: string): Locator => app.view.getByRole('button', { name, exact: true })
const row = (key: string): Locator =>
  app.view.getByRole('listitem').filter({ has: app.page.getByText(key, { exact: true }) })
const excludedKeys = (): Promise<string[]> =>
  app.page.evaluate(async () => {
    const reply = await window.batchscope.call(-1, 'workspace.state', undefined)
    return (reply as { result: { config: Config } }).result.config.dataset.exclude
  })

test.describe.configure({ mode: 'serial' })

test('scans by keyboard, and groups the findings by kind', async () => {
  await app.ready()
  await app.show('Health')
  await app.screenshots('health-start')
  await button('Scan dataset').press('Enter')
  await expect(app.view.getByRole('status')).toHaveText('Scanned all 19 samples: 9 findings')
  await expect(button('Scan again')).toBeFocused()
  await expect(app.view.getByRole('tab')).toHaveText([
    'Unreadable2',
    'Truncated1',
    'Leaks across splits4',
    'Missing classes1',
    'Wrong extensions1',
  ])
  await expect(row(MARKUP_KEY)).toContainText('The file is not a JPEG')
  await app.screenshots('health-unreadable')
  for (const key of ['Tab', 'Tab', 'ArrowDown', 'ArrowDown']) await app.page.keyboard.press(key)
  await expect(app.view.getByRole('heading', { name: 'Leaks across splits' })).toBeVisible()
  await expect(app.view.getByRole('listitem').locator('canvas')).toHaveCount(4)
})

test('excludes a group of leaks but keeps the evaluation copies, and undoes it', async () => {
  await app.page.keyboard.press('Tab')
  await expect(button('Exclude 2 samples')).toBeFocused()
  await app.page.keyboard.press('Enter')
  await expect(row('train/cats/leak-0.jpg')).toContainText('Excluded')
  await expect(row('val/cats/0.jpg')).toContainText('Stays')
  expect(await excludedKeys()).toEqual(['train/cats/leak-0.jpg', 'train/cats/leak-1.jpg'])
  await app.screenshots('health-leaks')
  await app.expectAccessible()
  await app.menu('Edit', 'Undo')
  await expect(button('Exclude 2 samples')).toBeVisible()
  expect(await excludedKeys()).toEqual([])
})

test('excludes and restores one sample', async () => {
  await app.view.getByRole('tab', { name: 'Truncated' }).click()
  await button('Exclude train/dogs/cut.jpg').press('Enter')
  await expect(button('1 excluded')).toBeVisible()
  expect(await excludedKeys()).toEqual(['train/dogs/cut.jpg'])
  await button('Restore train/dogs/cut.jpg').press('Enter')
  await expect(button('1 excluded')).toHaveCount(0)
})

test('opens a sample in Browse', async () => {
  await button('Show train/dogs/cut.jpg in Browse').press('Enter')
  await expect(app.page.getByRole('tab', { name: 'Browse' })).toHaveAttribute('aria-selected', 'true')
  await expect(app.view).toContainText('train/dogs/cut.jpg')
  await app.show('Health')
})

test('saves the report as JSON and as CSV', async () => {
  const save = async (format: string): Promise<string> => {
    const file = path.join(scratchFolder(), `report.${format.toLowerCase()}`)
    await app.answerDialogs(file)
    await button('Save report').click()
    await app.page.getByRole('menuitem', { name: `Save as ${format}` }).click()
    await expect(app.toasts).toContainText(`Saved ${file}`)
    return readFileSync(file, 'utf8')
  }
  const report = JSON.parse(await save('JSON')) as HealthReport
  expect([report.scanned, report.findings[0].key]).toEqual([19, MARKUP_KEY])
  expect((await save('CSV')).trim().split('\r\n')).toHaveLength(10)
})

test('never calls a cancelled scan clean', async () => {
  // Two million rows take many seconds, and the scan is cancelled as it starts.
  const rows = Array.from({ length: 2_000_000 }, (_, index) => index).join('\n')
  await app.open(path.join(scratchFolder({ 'rows.csv': `value\n${rows}\n` }), 'rows.csv'))
  await app.show('Health')
  await button('Scan dataset').focus()
  for (let press = 0; press < 2; press++) await app.page.keyboard.press('Enter')
  await expect(app.view.getByRole('status')).toContainText(/Partial scanScanned [\d,]+ of 2,000,000 samples/)
  await expect(app.view.getByRole('heading')).toHaveText('The scan is not complete')
  await app.screenshots('health-partial')
  await app.expectAccessible()
})
