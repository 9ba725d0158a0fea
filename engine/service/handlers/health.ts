import { BatchscopeError } from '../../errors/errors.js'
import type { HealthReport } from '../../inspect/health/report.js'
import { scanHealth } from '../../inspect/health/scan.js'
import { runTask } from '../../runtime/task.js'
import type { healthCalls } from '../calls/health.js'
import type { AppContext } from '../context.js'
import type { SaveRequest } from '../health/save-task.js'
import type { Handlers } from '../../../src/main/ipc.js'

const SAVE_TASK = new URL('../health/save-task.js', import.meta.url)

export function healthHandlers(app: AppContext): Handlers<typeof healthCalls> {
  let latest: HealthReport | undefined
  app.workspace.onChange((dataset) => {
    if (!dataset) latest = undefined
  })
  return {
    async 'health.scan'(_input, { signal, onProgress }) {
      const { sourceId, source, config } = app.workspace.current()
      // Excluded samples are scanned too, so that their findings stay on view and they can be restored.
      const everything = { ...config, dataset: { ...config.dataset, exclude: [] } }
      const report = await scanHealth(source, { config: everything, signal, onProgress })
      if (app.workspace.current().sourceId === sourceId) latest = report
      return report
    },
    async 'health.save'(format) {
      const report = latest
      if (!report) throw new BatchscopeError('USAGE', 'There is no report to save.\nScan the dataset first.')
      const filters = [{ name: format.toUpperCase(), extensions: [format] }]
      const request = { title: 'Save the health report', defaultName: `health.${format}`, filters }
      const file = await app.dialogs.chooseTarget(request)
      if (file) await runTask<SaveRequest, void>(SAVE_TASK, { report, format, file })
      return file
    },
  }
}
