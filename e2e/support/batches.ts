import { expect, type App } from './app.js'

/** Waits for the batch in the Batches view. `indices` are those of the page of samples on show. */
export async function shownBatch(app: App): Promise<{ indices: number[]; checksum: string }> {
  const checksum = app.view.getByRole('status', { name: 'Checksum' })
  await expect(checksum).toHaveText(/^[0-9a-f]{8}$/)
  const indices = await app.view
    .locator('[data-index]')
    .evaluateAll((samples) => samples.map((sample) => Number(sample.getAttribute('data-index'))))
  return { indices, checksum: await checksum.innerText() }
}

export async function goToBatch(app: App, { epoch, batch }: { epoch?: number; batch?: number }): Promise<void> {
  if (epoch !== undefined) await app.enter('Epoch', epoch, app.view)
  if (batch !== undefined) await app.enter('Batch', batch, app.view)
}
