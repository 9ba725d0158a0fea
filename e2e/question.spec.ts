import { readFileSync } from 'node:fs'
import path from 'node:path'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

const app = sharedApp()

test('shows the readings with samples, opens one at a click, and remembers it', async () => {
  const photos = photoFolder()
  const photo = (name: string) => readFileSync(path.join(photos, `${name}.png`))
  const folder = scratchFolder({
    'train_images/a.png': photo('blue/0'),
    'train_images/b.png': photo('red/1'),
    'train_images/c.png': photo('red/2'),
    'test_images/d.png': photo('blue/3'),
    'train.csv': 'id,label\na,sea\nb,fire\nc,fire\n',
  })
  const readings = app.view.getByRole('region', { name: 'Readings' }).getByRole('listitem')
  const grid = app.view.getByRole('grid', { name: 'Samples' })
  await app.open(folder)
  await expect(readings).toHaveCount(2)
  await expect(readings.first().getByRole('figure')).toHaveText(['seatrain', 'firetrain', 'firetrain', 'test'])
  await expect(readings.last().getByRole('figure')).toHaveCount(4)
  await app.expectAccessible()
  await app.screenshots('question')

  await readings.last().getByRole('button', { name: 'Open' }).click()
  await expect(grid).toContainText('a.png')
  await app.page.getByRole('button', { name: 'Choose again' }).click()
  await readings.first().getByRole('button', { name: 'Open' }).click()
  await expect(grid).toContainText('fire')

  await app.open(photos)
  await app.open(folder)
  await expect(grid).toContainText('fire')
})
