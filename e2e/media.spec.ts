import { encodePng } from '../engine/media/testing/png.js'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { smallTable } from './support/datasets.js'

const app = sharedApp({ path: smallTable() })
const SIDE = 64

function silence(rate: number) {
  const fields = Uint32Array.of(16, 0x10001, rate, 2 * rate, 0x100002)
  const data = Uint32Array.of(4, 0)
  return Buffer.concat(
    ['RIFF....WAVEfmt ', fields.buffer, 'data', data.buffer].map((part) => Buffer.from(part as string)),
  )
}

test('16-bit grey, a mask and a sample rate are shown as they load', async () => {
  const levels = Array.from({ length: SIDE * SIDE }, (_, at) => (at % SIDE) * 3)
  const classes = Uint8Array.from(levels, (level) => level >> 6)
  const folder = scratchFolder({
    'scan.pgm': `P2 ${SIDE} ${SIDE} 65535 ${levels.join(' ')}`,
    'organs.png': encodePng({ width: SIDE, height: SIDE, channels: 1, pixels: classes }),
    'note.wav': silence(16_000),
    'metadata.csv': 'file_name,mask_file_name,note_file_name\nscan.pgm,organs.png,note.wav\n',
  })
  await app.open(folder)
  for (const type of ['uint16 1×?×?', 'uint8 mask', 'float32 16 kHz'])
    await expect(app.page.getByTitle(type)).toBeVisible()
  await app.view.getByRole('grid', { name: 'Samples' }).locator('canvas').first().click()
  await expect(app.view.getByRole('group', { name: 'image', exact: true })).toContainText('uint16 · 1×64×64')
  await app.screenshots('browse-media')
})
