import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { encodeJpeg } from '../../media/encode.js'
import type { Progress } from '../../runtime/task.js'
import type { Demo } from '../calls/workspace.js'
import { Canvas, seededRandom, type Random } from './canvas.js'
import { SCENES } from './scenes.js'
import { CATEGORIES, drawSeaside } from './seaside.js'

export interface DrawRequest {
  demo: Demo
  folder: string
}

interface Studio {
  write: (file: string, contents: string | Uint8Array) => void
  /** Writes the next of `total` images, and gives what `draw` does. */
  paint: <Result>(file: string, total: number, draw: (canvas: Canvas, random: Random) => Result) => Result
}

const IMAGES_PER_CLASS = { train: 40, val: 8 }
const DETECTION_IMAGES = { train: 128, val: 32 }
const SIZES = [
  [400, 300],
  [384, 256],
  [288, 384],
  [320, 320],
  [448, 280],
  [360, 288],
  [272, 360],
] as const

const fileNames = (count: number): string[] =>
  Array.from({ length: count }, (_, number) => `${String(number).padStart(3, '0')}.jpg`)

function classFolders({ paint }: Studio): void {
  const images = Object.entries(IMAGES_PER_CLASS).flatMap(([split, count]) =>
    Object.entries(SCENES).flatMap(([name, draw]) =>
      fileNames(count).map((file) => ({ file: `${split}/${name}/${file}`, draw })),
    ),
  )
  for (const { file, draw } of images) paint(file, images.length, draw)
}

function cocoFiles({ paint, write }: Studio): void {
  for (const [split, count] of Object.entries(DETECTION_IMAGES)) {
    const scenes = fileNames(count).map((file, id) =>
      paint(`${split}/${file}`, DETECTION_IMAGES.train + DETECTION_IMAGES.val, (canvas, random) => ({
        image: { id, file_name: file, width: canvas.width, height: canvas.height },
        objects: drawSeaside(canvas, random).map((object) => ({ image_id: id, iscrowd: 0, ...object })),
      })),
    )
    const annotations = scenes.flatMap(({ objects }) => objects).map((object, at) => ({ id: at + 1, ...object }))
    const coco = { images: scenes.map(({ image }) => image), annotations, categories: CATEGORIES }
    write(`annotations/instances_${split}.json`, JSON.stringify(coco))
  }
}

/** Draws a demo dataset beside `folder` and then moves it into place, so that half of one is never opened. */
export default function drawDemo({ demo, folder }: DrawRequest, report: (progress: Progress) => void): void {
  mkdirSync(path.dirname(folder), { recursive: true })
  const draft = mkdtempSync(`${folder}-draft-`)
  let done = 0
  const write: Studio['write'] = (file, contents) => {
    mkdirSync(path.join(draft, path.dirname(file)), { recursive: true })
    writeFileSync(path.join(draft, file), contents)
  }
  const paint: Studio['paint'] = (file, total, draw) => {
    if (done % 8 === 0) report({ label: 'Drawing the demo dataset', done, total })
    const random = seededRandom(done++)
    const [width, height] = SIZES[Math.floor(random(0, SIZES.length))]
    const canvas = new Canvas(width, height)
    const result = draw(canvas, random)
    write(file, encodeJpeg(canvas.toRaster(), 90))
    return result
  }
  try {
    const fill = demo === 'detection' ? cocoFiles : classFolders
    fill({ write, paint })
    // Another copy of the app may have finished first.
    if (!existsSync(folder)) renameSync(draft, folder)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}
