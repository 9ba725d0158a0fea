import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { packageRoot } from '../../engine/runtime/locations.js'
import { startLoader, withApp } from '../app.js'
import { photoConfig } from '../engine-peer.js'
import type { BenchRow, Measurement } from '../row.js'

const EPOCHS = 4

/** Both sides run one config file through the same monitor, and report its steady state: the epochs after the first. */
const app: BenchRow = async (context) => {
  const file = path.join(context.scratch, 'app-photos.json')
  writeFileSync(file, JSON.stringify(photoConfig(context.photos())))
  const inWindow = (): Promise<Measurement> =>
    withApp(context, file, async ({ page }) => {
      await startLoader(page)
      const phases = await page.getByRole('list', { name: 'Phases' }).elementHandle()
      // Polled slowly, since the polling takes CPU from the loader.
      await page.waitForFunction(
        ([list, epochs]) => Number(/epoch\s+(\d+)$/.exec(list?.textContent ?? '')?.[1]) >= epochs,
        [phases, EPOCHS] as const,
        { polling: 500 },
      )
      const rate = /Steady state\s+([\d,.]+)/.exec((await phases.textContent()) ?? '')![1]
      return { value: Number(rate.replaceAll(',', '')), work: file }
    })
  const onCommandLine = (): Promise<Measurement> => {
    const args = [path.join(packageRoot, 'dist/engine/cli/main.js'), 'run', file, '--epochs', String(EPOCHS), '--json']
    const { steady } = JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })) as {
      steady: { samplesPerSecond: number }
    }
    return Promise.resolve({ value: steady.samplesPerSecond, work: file })
  }
  await context.compare({
    title: 'Photos inside the app, with the charts running',
    unit: 'images/s',
    better: 'higher',
    ours: { name: 'the app', measure: inWindow },
    peers: [{ name: 'the CLI', measure: onCommandLine, target: 0.9 }],
  })
}

export default app
