import { mkdtempSync } from 'node:fs'
import path from 'node:path'
import { CLI } from '../../engine/service/cli-path.js'
import { startSshServer } from '../../engine/service/testing/ssh-server.js'
import { withApp } from '../app.js'
import type { BenchRow } from '../row.js'
import { GOLDEN_SHARE, sampleGrid, timeScroll, WINDOW } from '../scrolling.js'
import { withSpread } from '../statistics.js'

const ROUND_TRIP_MS = 50
const TARGET_MS = 1_000
const TARGET_KB = 1_000

/** The real app, through a real sshd on a slowed loopback link. Bytes are counted as they travel, encrypted. */
const remote: BenchRow = async (context) => {
  const server = await startSshServer(mkdtempSync(path.join(context.scratch, 'ssh-')), CLI, ROUND_TRIP_MS)
  server.install('.local/bin/batchscope')
  process.env.BATCHSCOPE_SSH = server.ssh
  const jumpsIn = (location: string): Promise<{ times: number[]; sizes: number[]; tiles: number }> =>
    withApp(context, location, async ({ page }) => {
      const grid = await sampleGrid(page)
      const [times, sizes]: number[][] = [[], []]
      // Few enough that each jump is to thumbnails that the page does not have yet.
      for (let jump = 1; jump <= (context.quick ? 1 : 10); jump++) {
        const before = server.link.bytesDown
        times.push(await grid.evaluate(timeScroll, { share: (jump * GOLDEN_SHARE) % 1 }))
        sizes.push((server.link.bytesDown - before) / 1000)
      }
      return { times, sizes, tiles: await grid.getByRole('gridcell').count() }
    })
  const { times, sizes, tiles } = await jumpsIn(`ssh://server${context.photos()}`).finally(() => server.close())
  const local = await jumpsIn(context.photos())
  const against = (values: number[], target: number, unit: string): string =>
    `${withSpread(values, unit)}; target ${target}${unit} for the worst: ${Math.max(...values) < target ? 'met' : 'MISSED'}`
  context.report(
    `A screen of ${tiles} photos at ${WINDOW.width}×${WINDOW.height}, through ssh with ${ROUND_TRIP_MS} ms of round trip`,
    `${against(times, TARGET_MS, ' ms')}\n  ${against(sizes, TARGET_KB, ' kB')}\n  with no link: ${withSpread(local.times, ' ms')}`,
  )
}

export default remote
