import { readFileSync } from 'node:fs'
import path from 'node:path'
import type { Locator } from '@playwright/test'
import type { Config } from '../engine/config/schema.js'
import { settingsFor } from '../engine/config/split-settings.js'
import { realData, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const app = sharedApp()

const grid = () => app.view.getByRole('grid', { name: 'Samples' })
const panel = () => app.view.getByRole('region', { name: 'Statistics and sample' })
const button = (name: string | RegExp, within: Locator = app.view) => within.getByRole('button', { name, exact: true })
const sample = (index: number) => grid().locator(`[data-index="${index}"]`)
const current = () => grid().locator('[aria-selected="true"]')
const firstShown = () => grid().locator('[data-index]').first()
const expectCount = (text: string) => expect(app.view.getByRole('status')).toHaveText(text)
const settled = () => expect(app.view.locator('[aria-busy="true"], .statistics-progress')).toHaveCount(0)

async function press(...keys: string[]) {
  for (const key of keys) await app.page.keyboard.press(key)
}

async function goTo(text: string) {
  await press('Control+g')
  await app.page.keyboard.type(text)
  await press('Enter')
}

function openFile(name: string, content: string | Uint8Array) {
  return app.open(path.join(scratchFolder({ [name]: content }), name))
}

test.describe('photos', () => {
  test('shows labelled thumbnails and statistics, and a bar filters the grid', async () => {
    await expect(sample(0)).toContainText('blossoms')
    await expect(button('Use in normalize')).toBeVisible()
    await settled()
    await app.screenshots('browse')
    await app.expectAccessible()

    const planets = button('planets: 40 in train, 8 in val')
    await planets.click()
    await expectCount('40 of 160 samples')
    await expect(firstShown()).toHaveAttribute('data-index', '80')
    await app.choose('Split', 'val', app.view)
    await expectCount('8 of 32 samples')
    await app.choose('Split', 'train', app.view)
    await planets.press('Enter')
    await expectCount('160 samples')
  })

  test('puts the mean and standard deviation into normalize', async () => {
    const means = await panel().getByRole('row', { name: /^mean/ }).getByRole('cell').allTextContents()
    await button('Use in normalize').click()
    await expect(button('In normalize')).toBeVisible()
    const { result } = (await app.page.evaluate(() => window.batchscope.call(-1, 'workspace.state', undefined))) as {
      result: { config: Config }
    }
    const opsOf = (split: string) =>
      settingsFor(result.config, split, { splits: { train: {}, val: {} } }).transforms.image
    const normalize = { op: 'normalize', mean: means.map((mean) => expect.closeTo(Number(mean), 3)) }
    expect([opsOf('train').slice(2), opsOf('val').slice(2)]).toMatchObject([[normalize], [normalize]])
    await button('Undo', app.toasts).click()
    await expect(button('Use in normalize')).toBeVisible()
  })

  test('works by keyboard: move, zoom, open, enlarge and jump', async () => {
    await grid().focus()
    const columns = Number(await grid().getAttribute('aria-colcount'))
    await press('ArrowRight', 'ArrowRight', 'ArrowDown', 'Enter')
    await expect(panel().getByRole('heading', { name: `Sample ${columns + 1}` })).toBeVisible()
    await expect(panel()).toContainText(/uint8 · 3×\d+×\d+ · [\d.]+ KiB/)
    await press('End', '+')
    await expect(grid()).not.toHaveAttribute('aria-colcount', String(columns))
    await expect(sample(159)).toBeInViewport({ ratio: 1 })

    const picture = panel().getByRole('img', { name: 'image' })
    await press('-', 'Space')
    await expect.poll(async () => (await picture.boundingBox())?.height).toBeGreaterThan(350)
    await press('Escape')
    await expect(button('Enlarge the sample')).toBeVisible()

    const key = (await sample(159).getAttribute('title'))!
    await goTo('3')
    await expect(current()).toHaveAttribute('data-index', '3')
    await goTo(key)
    await expect(current()).toHaveAttribute('data-index', '159')
    await expect(grid()).toBeFocused()
    await goTo('160000')
    await expect(app.toasts).toContainText('No sample in train has the index or key "160000".')
  })

  test('the detail pane zooms, copies, reveals and excludes', async () => {
    await sample(158).click()
    const key = (await sample(158).getAttribute('title'))!
    await expect(panel()).toContainText(key)
    const picture = panel().getByRole('img', { name: 'image' })
    const fitted = (await picture.boundingBox())!.width
    await button('Zoom in').click()
    await expect.poll(async () => (await picture.boundingBox())!.width).toBeGreaterThan(1.4 * fitted)

    await button('Copy the key').click()
    await expect.poll(() => app.clipboard()).toBe(key)
    const revealed = await app.electron.evaluateHandle(({ shell }) => {
      const files: string[] = []
      shell.showItemInFolder = (file) => void files.push(file)
      return files
    })
    await button('Reveal in folder').click()
    await expect
      .poll(() => revealed.evaluate((files) => files.map((file) => file.split(/[\\/]/).slice(-3).join('/'))))
      .toEqual([key])

    await button('Exclude').click()
    await expect(sample(158)).toContainText('Excluded')
    await app.screenshots('browse-sample')
    await app.expectAccessible()
    await press('Control+z')
    await expect(sample(158)).not.toContainText('Excluded')
  })

  test('an unreadable image shows its error in place', async () => {
    await app.open(
      scratchFolder({ 'cats/broken.jpg': Uint8Array.of(0xff, 0xd8, 0xff, 0xe0, 0, 16), 'dogs/1.pgm': 'P5 1 1 255 a' }),
    )
    await expect(sample(0).getByRole('img', { name: 'Unreadable' })).toBeVisible()
    await expect(sample(0)).toContainText('cats')
    await expect(panel()).toContainText('1 unreadable')
  })
})

test.describe('tables', () => {
  test('shows values as they are, and filters and sorts them', async () => {
    const markup = '<img src=x onerror=alert(1)>'
    const rows = ['name,id,mass', `${markup},9007199254740993,2.5`, 'wren,9007199254740992,', 'owl,5,10', 'owl,6,-1']
    await openFile('birds.csv', rows.join('\n'))
    await expect(sample(0).getByRole('gridcell')).toHaveText([markup, '9007199254740993', '2.5'])
    await expect(sample(1).getByRole('gridcell').last()).toHaveText('missing')
    const order = () => grid().locator('[data-index]').getByRole('rowheader')

    await grid().getByRole('columnheader', { name: 'id' }).click()
    await expect(order()).toHaveText(['2', '3', '1', '0'])
    await button('Sort descending').click()
    await expect(order()).toHaveText(['0', '1', '3', '2'])

    await button('Filter').press('Enter')
    const form = app.page.getByRole('dialog', { name: 'Add a filter' })
    await app.choose('Field', 'mass', form)
    await app.enter('From', 0, form)
    await expect(order()).toHaveText(['0', '2'])
    await button('1 missing').click()
    await expect(order()).toHaveText(['1'])
    await settled()
    await app.screenshots('browse-table')
    await app.expectAccessible()

    await press('Control+f')
    await app.page.keyboard.type('OWL')
    await expect(app.view.getByRole('heading', { name: 'No samples match' })).toBeVisible()
    await button('Remove mass is missing').click()
    await expect(order()).toHaveText(['3', '2'])
    await button('10 to < 10.5: 1 sample').click()
    await expect(order()).toHaveText(['2'])
  })

  test('reaches every row of two million', async () => {
    await openFile('long.csv', `triple\n${Array.from({ length: 2_000_000 }, (_, row) => 3 * row).join('\n')}`)
    await expectCount('2,000,000 samples')
    await grid().evaluate((element) => element.scrollTo(0, element.scrollHeight))
    await expect(sample(1_999_999)).toBeInViewport({ ratio: 0.9 })
    await expect(sample(1_999_999).getByRole('gridcell')).toHaveText('5999997')

    await goTo('1,234,567')
    await expect(current().getByRole('gridcell')).toHaveText('3703701')
    // The scrollbar is scaled, and the wheel must not be.
    const { y } = (await current().boundingBox())!
    await current().hover()
    await app.page.mouse.wheel(0, 90)
    await expect.poll(async () => (await current().boundingBox())?.y).toBe(y - 90)

    await press('Home')
    await expect(sample(0)).toBeInViewport({ ratio: 0.9 })
    await press('End')
    await expect(sample(1_999_999)).toBeInViewport({ ratio: 0.9 })
  })

  test('renders only the columns in sight of a wide table', async () => {
    const numbers = Array.from({ length: 785 }, (_, column) => column)
    await openFile('wide.csv', [numbers.map((column) => `pixel${column}`), numbers].join('\n'))
    await expect(sample(0).getByRole('gridcell').first()).toHaveText('0')
    await grid().evaluate((element) => element.scrollTo(element.scrollWidth, 0))
    await expect(sample(0).getByRole('gridcell', { name: '784' })).toBeInViewport()
    expect(await sample(0).getByRole('gridcell').count()).toBeLessThanOrEqual(32)
  })
})

test.describe('public data', () => {
  test.skip(!realData, 'BATCHSCOPE_DATA is not set')

  test('audio has a waveform, and plays to its end', async () => {
    await app.open(path.join(realData, 'wav-speech'))
    await sample(3).click()
    await expect(panel().getByRole('img', { name: 'Waveform of audio' })).toBeVisible()
    await expect(panel()).toContainText('float32 · 1×16000')
    const played = await app.page.evaluateHandle(() => {
      const lengths: number[] = []
      const { start } = AudioBufferSourceNode.prototype as { start: (this: unknown, ...times: unknown[]) => void }
      AudioBufferSourceNode.prototype.start = function (...times) {
        this.addEventListener('ended', () => lengths.push(this.buffer!.duration))
        start.apply(this, times)
      }
      return lengths
    })
    await button('Play').click()
    await expect.poll(() => played.jsonValue()).toEqual([1])
    await expect(button('Play')).toBeVisible()
    await app.screenshots('browse-audio')
  })

  test('tensors show as heat maps or numbers', async () => {
    await app.open(path.join(realData, 'digits-arrays/digits.npz'))
    await sample(0).click()
    await expect(panel().getByRole('img', { name: 'Heat map of x' })).toBeVisible()
    await panel().getByText('Numbers').click()
    await expect(panel().getByRole('row').first().getByRole('cell')).toHaveText('0 0 5 13 9 1 0 0'.split(' '))
    await app.screenshots('browse-tensor')
  })

  test('the EXIF policy turns the thumbnail and the reported size together', async () => {
    const photo = readFileSync(path.join(realData, 'exif-orientation/Portrait_6.jpg'))
    for (const [exif, upright] of [
      ['ignore', false],
      ['apply', true],
    ] as const) {
      const config = JSON.stringify({
        version: 1,
        dataset: { path: scratchFolder({ 'turned.jpg': photo }) },
        decode: { exif },
      })
      await openFile(`${exif}.json`, config)
      await sample(0).click()
      await expect(panel()).toContainText(upright ? '3×1800×1200' : '3×1200×1800')
      expect(
        await sample(0)
          .locator('canvas')
          .evaluate(({ width, height }: HTMLCanvasElement) => height > width),
      ).toBe(upright)
    }
  })

  for (const name of ['parquet', 'arrow']) {
    test(`images inside ${name} files show with their class names`, async () => {
      await app.open(path.join(realData, 'hf-flowers', name))
      await expect(sample(0).locator('canvas')).toBeVisible()
      await expect(sample(0)).toContainText(/daisy|dandelion|roses|sunflowers|tulips/)
    })
  }
})
