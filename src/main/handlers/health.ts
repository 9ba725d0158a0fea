import { BatchscopeError } from '../../../engine/errors/errors.js'
import type { HealthReport } from '../../../engine/inspect/health/report.js'
import type { healthCalls } from '../../preload/calls/health.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../ipc.js'

export function healthHandlers(app: AppContext): Handlers<typeof healthCalls> {
  let latest: HealthReport | undefined
  app.workspace.onChange((dataset) => {
    if (!dataset) latest = undefined
  })
  return {
    async 'health.scan'(_input, { signal, onProgress }) {
      const { sourceId, source, config } = app.workspace.current()
      const { scanHealth } = await import('../../../engine/inspect/health/scan.js')
      // Excluded samples are scanned too, so that their findings stay on view and they can be restored.
      const everything = { ...config, dataset: { ...config.dataset, exclude: [] } }
      const report = await scanHealth(source, { config: everything, signal, onProgress })
      if (app.workspace.current().sourceId === sourceId) latest = report
      return report
    },
    async 'health.save'(format) {
      const report = latest
      if (!report) throw new BatchscopeError('USAGE', 'There is no report to save.\nScan the dataset first.')
      const { reportToCsv } = await import('../../../engine/inspect/health/save.js')
      const filters = [{ name: format.toUpperCase(), extensions: [format] }]
      return app.dialogs.saveAs({ title: 'Save the health report', defaultName: `health.${format}`, filters }, () =>
        format === 'csv' ? reportToCsv(report) : `${JSON.stringify(report, null, 2)}\n`,
      )
    },
  }
}
