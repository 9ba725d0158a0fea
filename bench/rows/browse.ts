import { linkSync, mkdirSync, readdirSync } from 'node:fs'
import path from 'node:path'
import type { ElectronApplication, Page } from '@playwright/test'
import { formatCount } from '../../engine/errors/wording.js'
import { withApp } from '../app.js'
import type { BenchContext, BenchRow } from '../row.js'
import { GOLDEN_SHARE, sampleGrid, timeScroll, WINDOW } from '../scrolling.js'
import { withSpread } from '../statistics.js'

const JUMP_TARGET_MS = 300
const MEMORY_READINGS = 5

/** Hard links make a large folder in seconds. Each is still opened and decoded by itself. */
function linkedFolder(photos: string, folder: string, count: number): string {
  const files = readdirSync(photos, { recursive: true, encoding: 'utf8' }).filter((file) => /\.jpe?g$/i.test(file))
  for (const name of new Set(files.map((file) => path.dirname(file))))
    mkdirSync(path.join(folder, name), { recursive: true })
  for (let at = 0; at < count; at++) {
    const file = files[at % files.length]
    linkSync(path.join(photos, file), path.join(folder, path.dirname(file), `${at}.jpg`))
  }
  return folder
}

/** The resident memory of all the app's processes, in MiB. */
function residentMemory(electron: ElectronApplication): Promise<number> {
  return electron.evaluate(
    ({ app }) => app.getAppMetrics().reduce((sum, { memory }) => sum + memory.workingSetSize, 0) / 1024,
  )
}

async function measure(context: BenchContext, name: string, electron: ElectronApplication, page: Page): Promise<void> {
  const grid = await sampleGrid(page)
  const jumps: number[] = []
  for (let jump = 1; jump <= (context.quick ? 3 : 30); jump++) {
    jumps.push(await grid.evaluate(timeScroll, { share: (jump * GOLDEN_SHARE) % 1 }))
  }
  const tiles = await grid.getByRole('gridcell').count()
  const verdict = Math.max(...jumps) <= JUMP_TARGET_MS ? 'met' : 'MISSED'
  context.report(
    `${name}: a jump until ${tiles} tiles are drawn, at ${WINDOW.width}×${WINDOW.height}`,
    `${withSpread(jumps, ' ms')}; target ${JUMP_TARGET_MS} ms for the slowest: ${verdict}`,
  )

  const screens = context.quick ? 2 : 40
  const readings: number[] = []
  while (readings.length < MEMORY_READINGS) {
    for (let screen = 0; screen < screens; screen++) await grid.evaluate(timeScroll, { screens: 1 })
    readings.push(await residentMemory(electron))
  }
  context.report(
    `${name}: memory of all processes, after each ${screens} screens of scrolling`,
    `${readings.map((reading) => formatCount(Math.round(reading))).join(', ')} MiB`,
  )
}

/** Drives the real app, as it opens: the statistics are being computed meanwhile. */
const browse: BenchRow = async (context) => {
  const count = context.quick ? 2000 : 100_000
  const datasets: [string, () => string][] = [
    ['Fashion-MNIST', () => context.fashionMnist()],
    [
      `${formatCount(count)} photos`,
      () => linkedFolder(context.photos(), path.join(context.scratch, 'browse-photos'), count),
    ],
  ]
  for (const [name, location] of datasets) {
    await withApp(context, location(), ({ electron, page }) => measure(context, name, electron, page))
  }
}

export default browse
