import path from 'node:path'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const rows = Array.from({ length: 100 }, (_, at) => `${at},${at % 2},p${Math.floor(at / 4)},${(at % 5) + 1}\n`)
const app = sharedApp(() => ({
  path: path.join(scratchFolder({ 'visits.csv': `id,label,patient,fold\n${rows.join('')}` }), 'visits.csv'),
}))

const press = (name: string | RegExp) => app.panel.getByRole('button', { name }).click()
const split = (name: string) => app.sidebar.locator('.sidebar-split', { hasText: name })

test('holds out a share of train, by groups, and a fold', async () => {
  await app.ready()
  await app.show('Batches')
  await press(/^Validation split/)
  await press('Hold out 20% of train as val')
  await expect(split('val')).toContainText('20')
  await app.enter('Share of val', 0.41, app.panel)
  await expect(split('val')).toContainText('41')
  await app.choose('Keep together', 'patient')
  await expect(split('val')).toContainText('40')
  await app.choose('Split or fold', 'fold')
  await app.enter('Values for test', 5, app.panel)
  await expect(split('test')).toContainText('20')
  await split('val').click()
  await app.expectAccessible()
  await app.screenshots('holdout')
  await press('Return val to train')
  await expect(split('train')).toContainText('80')
})
