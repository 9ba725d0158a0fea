import { abortedError, BatchscopeError } from '../../errors/errors.js'
import { scanHealth } from '../../inspect/health/scan.js'
import { runTask } from '../../runtime/task.js'
import { keptIndices } from '../../sampling/kept.js'
import type { ServiceContext } from '../context.js'
import type { SaveRequest } from '../health/save-task.js'
import { KeptScans } from '../health/kept-scans.js'
import { hasNewFiles } from '../health/source-changes.js'
import type { HandlersOf } from '../contract.js'

const SAVE_TASK = new URL('../health/save-task.js', import.meta.url)

export function healthHandlers({ workspace, openStore }: ServiceContext): HandlersOf<'health'> {
  const scans = new KeptScans(openStore)
  return {
    'health.last': () => scans.of(workspace.current()),
    async 'health.scan'(_input, { signal: cancelled, onProgress }) {
      const opened = workspace.current()
      onProgress({ label: 'Looking for changes', done: 0 })
      if (await hasNewFiles(opened, { signal: cancelled })) await workspace.reload()
      const dataset = workspace.current()
      const { source, config } = dataset
      if (config.dataset.path !== opened.config.dataset.path) throw abortedError()
      const closed = new AbortController()
      const unsubscribe = workspace.onChange((now) => now?.sourceId === dataset.sourceId || closed.abort())
      const signal = AbortSignal.any([cancelled, closed.signal])
      // Excluded samples are scanned too, so that their findings stay on view and they can be restored.
      const everything = { ...config, dataset: { ...config.dataset, exclude: [] } }
      const report = await scanHealth(source, { config: everything, signal, onProgress }).finally(unsubscribe)
      if (closed.signal.aborted) throw abortedError()
      // Files that were taken away during the scan are not unreadable samples.
      if (report.kinds.some(({ kind }) => kind === 'unreadable')) await hasNewFiles(dataset, { signal })
      await scans.keep(dataset, report)
      return report
    },
    async 'health.write'({ format, file }, { signal }) {
      const dataset = workspace.current()
      const { report } = (await scans.of(dataset)) ?? {}
      if (!report) throw new BatchscopeError('USAGE', 'There is no report to save.\nScan the dataset first.')
      await workspace.refuseInsideDataset(file)
      const { exclude } = dataset.config.dataset
      const excluded = { keys: new Set(exclude), count: report.total }
      for (const description of Object.values(dataset.source.splits)) {
        excluded.count -= (await keptIndices(description, exclude, { signal })).kept.length
      }
      await runTask<SaveRequest, void>(SAVE_TASK, { report, excluded, format, file })
    },
  }
}
