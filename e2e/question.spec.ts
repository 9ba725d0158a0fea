import { readFileSync } from 'node:fs'
import path from 'node:path'
import { zipSync } from 'fflate'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder, smallTable } from './support/datasets.js'

const app = sharedApp({ path: smallTable() })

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

test('reads a zip file, takes a double click as one answer, and keeps it over a restart', async () => {
  const photo = readFileSync(path.join(photoFolder(), 'red/1.png'))
  const members = {
    'comp/train_images/a.png': photo,
    'comp/train_images/b.png': photo,
    'comp/test_images/unseen.png': photo,
    'comp/train.csv': Buffer.from('id,label\na,sea\nb,fire\n'),
    'comp/test.csv': Buffer.from('id\nunseen\n'),
  }
  const zip = path.join(scratchFolder({ 'comp.zip': Buffer.from(zipSync(members)) }), 'comp.zip')
  const grid = () => app.view.getByRole('grid', { name: 'Samples' })
  await app.open(zip)
  await app.view.getByRole('region', { name: 'Readings' }).getByRole('button', { name: 'Open' }).first().dblclick()
  await expect(grid()).toContainText('fire')
  await app.sidebar.locator('.sidebar-split', { hasText: 'test' }).click()
  await expect(grid()).toContainText('unseen')
  await app.screenshots('zip')

  await app.close()
  await app.launch({ path: zip, userData: app.userData })
  await app.sidebar.locator('.sidebar-split', { hasText: 'train' }).click()
  await expect(grid()).toContainText('fire')
})
