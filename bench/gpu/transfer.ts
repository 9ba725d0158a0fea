import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { app, BrowserWindow } from 'electron'
import type { Measurement } from '../row.js'
import type { DeviceCollator, DeviceImage } from '../../engine/collate/device.js'
import { ThreadPool } from '../../engine/runtime/task.js'
import { RingTensor } from '../../engine/tensor/tensor.js'
import { wholeAxis, type Axis } from '../../engine/ops/picture/geometry.js'
import { IMAGE_BYTES, IMAGE_SHAPE, IMAGES, type PixelsRequest } from './pixels-task.js'

const BATCH_BYTES = IMAGES * IMAGE_BYTES
const IN_FLIGHT = 2
const PIXELS_TASK = new URL('./pixels-task.js', import.meta.url)
const ECHO_PRELOAD = `
  const { ipcRenderer } = require('electron')
  ipcRenderer.on('pixels', (_event, lane, bytes) => {
    const lastPixel = (image) => [...bytes.subarray((image + 1) * ${IMAGE_BYTES} - 3, (image + 1) * ${IMAGE_BYTES})]
    ipcRenderer.send('arrived ' + lane, Array.from({ length: ${IMAGES} }, (_, image) => lastPixel(image)).flat())
  })`

const worker = new ThreadPool()

/** `move` gives each image's last pixel as it arrived, which shows that the whole batch did. */
async function measure(batches: number, move: (lane: number) => Promise<Iterable<number>>): Promise<Measurement> {
  const lanes = [...Array(IN_FLIGHT).keys()]
  await Promise.all(lanes.map(move))
  let taken = 0
  let checksum = 0
  const started = performance.now()
  await Promise.all(
    lanes.map(async (lane) => {
      while (taken++ < batches) for (const level of await move(lane)) checksum += level
    }),
  )
  const bytes = batches * BATCH_BYTES
  return { value: bytes / 1000 / (performance.now() - started), work: `${bytes} bytes, checksum ${checksum}` }
}

/** The real collator uploads everything, and its shaders pick one pixel of each image. */
export async function measureRing(collator: DeviceCollator, batches: number): Promise<Measurement> {
  const { ring } = collator
  const last = (length: number): Axis => ({ ...wholeAxis(length), picks: [length - 1] })
  const geometry = { x: last(IMAGE_SHAPE[1]), y: last(IMAGE_SHAPE[0]) }
  return measure(batches, async () => {
    const extent = ring.allocate(BATCH_BYTES)
    await worker.run<PixelsRequest, Uint8Array>(PIXELS_TASK, { fd: ring.fd, offset: extent.offset })
    const samples = Array.from({ length: IMAGES }, (_, image): DeviceImage => {
      const pixels = new RingTensor('uint8', IMAGE_SHAPE, extent.offset + image * IMAGE_BYTES)
      return { pixels, interleaved: true, geometry }
    })
    const { bytes } = await collator.collate({ kind: 'image', samples, dtype: 'uint8', shape: [3, 1, 1] })
    ring.release(extent)
    return bytes
  })
}

export async function openEchoWindow(): Promise<BrowserWindow> {
  const preload = path.join(app.getPath('userData'), 'echo.cjs')
  mkdirSync(path.dirname(preload), { recursive: true })
  writeFileSync(preload, ECHO_PRELOAD)
  const window = new BrowserWindow({ show: false, webPreferences: { preload, backgroundThrottling: false } })
  await window.loadFile(path.join(import.meta.dirname, '../../src/main/gpu/page.html'))
  return window
}

export async function measureIpc({ webContents }: BrowserWindow, batches: number): Promise<Measurement> {
  // IPC cannot carry shared memory. The copy out of it is left out of the time, in IPC's favour.
  const pixels = (await worker.run<PixelsRequest, Uint8Array>(PIXELS_TASK, undefined)).slice()
  return measure(batches, async (lane) => {
    webContents.send('pixels', lane, pixels)
    const [, levels] = (await once(webContents.ipc, `arrived ${lane}`)) as [unknown, number[]]
    return levels
  })
}
