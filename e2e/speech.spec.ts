import path from 'node:path'
import { wavFile } from '../engine/media/testing/clips.js'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

/** A voice of a kind: harmonics of a rising pitch, in syllables. */
const voice = (rate: number, channels: number, seconds: number, gain = 0.25) =>
  wavFile(rate, channels, rate * seconds, (frame) => {
    const time = frame / rate
    const phase = 2 * Math.PI * (140 * time + 30 * time ** 2)
    const harmonics = [1, 2, 3, 5, 8, 13].reduce((sum, each) => sum + Math.sin(each * phase) / each, 0)
    return gain * harmonics * Math.sin(5 * time) ** 2 + 0.002 * Math.sin(frame ** 2 * 12.9898)
  })

const root = scratchFolder({
  'words/no/0.wav': voice(16_000, 1, 2),
  'words/no/1.wav': voice(44_100, 2, 1.5),
  'words/yes/2.wav': voice(16_000, 1, 1, 2),
  'loader.json': JSON.stringify({
    version: 1,
    dataset: { path: 'words' },
    transforms: { audio: [{ op: 'mono' }, { op: 'resample', rate: 16_000 }] },
    collate: { kind: 'pad' },
  }),
})
const app = sharedApp({ path: path.join(root, 'loader.json') })

async function add(op: string) {
  await app.panel.getByRole('button', { name: 'Add a transform to audio' }).click()
  await app.page.getByRole('menuitem', { name: op }).click()
  await expect(app.panel.getByRole('listitem', { name: op, exact: true })).toBeVisible()
}

test("draws the batch's spectrograms, plays the clips as the ops leave them, and finds the odd ones", async () => {
  await app.ready()
  await app.show('Batches')
  await expect(app.view.getByRole('img', { name: 'Waveform of audio' })).toHaveCount(3)
  await app.screenshots('batches-waveforms')
  for (const op of ['melSpectrogram', 'amplitudeToDB', 'timeMasking', 'frequencyMasking']) await add(op)
  await expect(app.view.getByRole('row', { name: /^audio .*float32/ })).toContainText('3×1×80×201')
  await expect(app.view.getByRole('img', { name: 'Spectrogram of audio' })).toHaveCount(3)
  const row = app.view.locator('tr[data-index="1"]')
  await expect(row.getByRole('img', { name: '25% padding' })).toBeVisible()
  await app.screenshots('batches-spectrograms')

  await app.page.evaluate(() => {
    const { copyToChannel } = AudioBuffer.prototype as { copyToChannel: (this: unknown, ...given: unknown[]) => void }
    AudioBuffer.prototype.copyToChannel = function (...given) {
      document.body.dataset.played = [this.numberOfChannels, this.length, this.sampleRate].join()
      copyToChannel.apply(this, given)
    }
  })
  await row.getByRole('button', { name: 'Play audio' }).click()
  await expect(app.page.locator('body')).toHaveAttribute('data-played', '1,24000,16000')

  await row.getByRole('button', { name: '#1' }).dblclick()
  const dialog = app.page.getByRole('dialog')
  await expect(dialog).toContainText('80 mel bands, 0 to 8 kHz')
  await expect(dialog).toContainText('44.1 kHz')
  await expect(dialog.getByRole('img', { name: 'Spectrogram of audio' })).toHaveCount(7)
  await app.screenshots('batches-spectrogram-dialog')
  await app.expectAccessible()
  await app.page.keyboard.press('Escape')

  await app.show('Browse')
  await expect(app.view).toContainText('not for a normalize after melSpectrogram')
  await expect(app.view.getByRole('button', { name: /in normalize/ })).toHaveCount(0)
  await app.screenshots('browse-audio')

  await app.show('Health')
  await app.view.getByRole('button', { name: /^Scan/ }).first().click()
  for (const title of ['Clipped audio', 'Odd channel counts', 'Odd sample rates'])
    await expect(app.view.getByText(title).first()).toBeVisible()
  await app.screenshots('health-audio')
})
