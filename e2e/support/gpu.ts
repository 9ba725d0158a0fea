import type { DeviceMetrics } from '../../engine/collate/device.js'
import type { ConfigInput } from '../../engine/config/schema.js'
import type { LentBatch } from '../../engine/loader/types.js'
import { projectRoot } from '../../engine/testing/environment.js'
import type { App } from './app.js'

/** What to kill before the batch of each number is taken. */
export type Kills = Record<number, 'window' | 'GPU process'>

export interface EpochRecord {
  batches: (Pick<LentBatch, 'size' | 'crops'> & { values: string })[]
  device?: DeviceMetrics
  error?: { code: string; message: string }
}

declare global {
  /** The app's own modules, in its main process. */
  var built: typeof import('../../engine/loader/open.js') &
    typeof import('../../engine/config/parse.js') &
    typeof import('../../engine/runtime/ring-file.js') &
    typeof import('../../src/main/gpu/window.js')
}

export async function exposeModules(app: App): Promise<void> {
  await app.electron.evaluate((_electron, root) => {
    const load = process.getBuiltinModule('node:module').createRequire(`${root}/dist/`)
    const files = ['engine/loader/open', 'engine/config/parse', 'engine/runtime/ring-file', 'src/main/gpu/window']
    globalThis.built = Object.assign({}, ...files.map((file) => load(`./${file}.js`)))
  }, projectRoot)
}

export function hiddenWindows(app: App) {
  return app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()
      .filter(built.isGpuWindow)
      .map((window) => ({ visible: window.isVisible(), url: window.webContents.getURL() })),
  )
}

/** Runs one epoch in the app's main process, and keeps a digest of every tensor. */
export function runEpoch(app: App, config: ConfigInput, kills: Kills = {}): Promise<EpochRecord> {
  return app.electron.evaluate(
    async (electron, input) => {
      const { createHash } = process.getBuiltinModule('node:crypto')
      const digest = (_key: string, value: unknown) =>
        value instanceof Uint8Array ? createHash('sha256').update(value).digest('hex') : value
      const pidOf = {
        window: () => electron.BrowserWindow.getAllWindows().find(built.isGpuWindow)!.webContents.getOSProcessId(),
        'GPU process': () => electron.app.getAppMetrics().find(({ type }) => type === 'GPU')!.pid,
      }
      const record: EpochRecord = { batches: [] }
      const options = { openDevice: built.openHiddenWindow, recordCrops: true }
      const loader = await built.openBatchLoader(built.parseConfig(JSON.parse(input.config)), options)
      try {
        for await (const batch of loader.lend()) {
          const values = JSON.stringify(
            Object.entries(batch.values).sort(([a], [b]) => a.localeCompare(b)),
            digest,
          )
          record.batches.push({ size: batch.size, crops: batch.crops, values })
          const victim = input.kills[batch.number + 1]
          if (victim) process.kill(pidOf[victim](), 'SIGKILL')
          batch.release()
        }
      } catch (error) {
        record.error = { code: Object(error).code, message: Object(error).message }
      }
      record.device = loader.metrics().device
      await loader.close()
      return record
    },
    { config: JSON.stringify(config), kills },
  )
}
