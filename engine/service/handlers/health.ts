import { BatchscopeError } from '../../errors/errors.js'
import type { HealthReport } from '../../inspect/health/report/report.js'
import { scanHealth } from '../../inspect/health/scan.js'
import { runTask } from '../../runtime/task.js'
import type { ServiceContext } from '../context.js'
import type { SaveRequest } from '../health/save-task.js'
import type { HandlersOf } from '../contract.js'

const SAVE_TASK = new URL('../health/save-task.js', import.meta.url)

export function healthHandlers({ workspace }: ServiceContext): HandlersOf<'health'> {
  let latest: HealthReport | undefined
  workspace.onChange((dataset) => {
    if (!dataset) latest = undefined
  })
  return {
    async 'health.scan'(_input, { signal, onProgress }) {
      const { sourceId, source, config } = workspace.current()
      // Excluded samples are scanned too, so that their findings stay on view and they can be restored.
      const everything = { ...config, dataset: { ...config.dataset, exclude: [] } }
      const report = await scanHealth(source, { config: everything, signal, onProgress })
      if (workspace.current().sourceId === sourceId) latest = report
      return report
    },
    async 'health.write'({ format, file }) {
      const report = latest
      if (!report) throw new BatchscopeError('USAGE', 'There is no report to save.\nScan the dataset first.')
      await workspace.refuseInsideDataset(file)
      await runTask<SaveRequest, void>(SAVE_TASK, { report, format, file })
    },
  }
}
