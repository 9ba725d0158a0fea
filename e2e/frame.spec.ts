import { expect, sharedApp, test } from './support/app.js'

const app = sharedApp()

test('opens the demo dataset and describes it', async () => {
  await app.ready()
  await expect(app.sidebar.getByRole('radio', { name: 'train 160' })).toBeChecked()
  await expect(app.sidebar.getByRole('region', { name: 'Classes' })).toContainText('mountains')
  await app.show('Batches')
  await app.screenshots('frame')
  await app.expectAccessible()
})
