import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { encodeJpeg } from '../../media/encode.js'
import type { Progress } from '../../runtime/task.js'
import { Canvas, seededRandom } from './canvas.js'
import { SCENES } from './scenes.js'

const IMAGES_PER_CLASS = { train: 40, val: 8 }
const SIZES = [
  [400, 300],
  [384, 256],
  [288, 384],
  [320, 320],
  [448, 280],
  [360, 288],
  [272, 360],
] as const

/** Draws the demo dataset beside `folder` and then moves it into place, so that half of one is never opened. */
export default function drawDemo(folder: string, report: (progress: Progress) => void): void {
  const images = Object.entries(IMAGES_PER_CLASS).flatMap(([split, count]) =>
    Object.entries(SCENES).flatMap(([name, draw]) =>
      Array.from({ length: count }, (_, number) => ({
        file: `${split}/${name}/${String(number).padStart(3, '0')}.jpg`,
        draw,
      })),
    ),
  )
  mkdirSync(path.dirname(folder), { recursive: true })
  const draft = mkdtempSync(`${folder}-draft-`)
  try {
    for (const [done, { file, draw }] of images.entries()) {
      const random = seededRandom(done)
      const [width, height] = SIZES[Math.floor(random(0, SIZES.length))]
      const canvas = new Canvas(width, height)
      draw(canvas, random)
      mkdirSync(path.join(draft, path.dirname(file)), { recursive: true })
      writeFileSync(path.join(draft, file), encodeJpeg(canvas.toRaster(), 90))
      if (done % 8 === 0) report({ label: 'Drawing the demo dataset', done, total: images.length })
    }
    // Another copy of the app may have finished first.
    if (!existsSync(folder)) renameSync(draft, folder)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}
