import path from 'node:path'
import { settingsFor } from '../../config/split-settings.js'
import { buildExport } from '../../export/build.js'
import { tuningOf } from '../../export/pytorch/tuning.js'
import { saveExport } from '../../export/save.js'
import { selectSplit } from '../../formats/open.js'
import { runTask } from '../../runtime/task.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import type { TrialRequest } from '../export/trial-task.js'

const TRIAL_TASK = new URL('../export/trial-task.js', import.meta.url)

function tryExport(request: TrialRequest, signal: AbortSignal): Promise<string[]> {
  return runTask<TrialRequest, string[]>(TRIAL_TASK, request, { signal })
}

/** An export is of the config, so it loads the config's own split whichever one is on view. */
export function exportHandlers({ workspace }: ServiceContext): HandlersOf<'export'> {
  return {
    async 'export.preview'(target, { signal }) {
      const { config, source } = workspace.current()
      const warnings: string[] = []
      const onWarning = (message: string): void => void warnings.push(message)
      const files = await buildExport(config, source, { target, signal, onWarning })
      warnings.push(...(await tryExport({ config, source, target }, signal)))
      const settings = settingsFor(config, selectSplit(source, config.dataset.split).split, source)
      return { files, warnings, tuning: tuningOf(settings), tunedStepMs: settings.pytorch?.measured?.stepMs }
    },

    async 'export.write'({ target, folder, overwrite }, { signal }) {
      const { config, source } = workspace.current()
      await workspace.refuseInsideDataset(folder)
      const files = await buildExport(config, source, { target, folder, signal })
      await tryExport({ config, source, target }, signal)
      let inTheWay: string[] = []
      const refuse = (names: string[]): Promise<boolean> => {
        inTheWay = names
        return Promise.resolve(false)
      }
      const dataset = { path: config.dataset.path, root: source.root }
      await saveExport(files, folder, { dataset, overwrite: overwrite || refuse }).catch((error: unknown) => {
        if (inTheWay.length === 0) throw error
      })
      if (inTheWay.length === 0) await workspace.noteWritten(path.join(folder, 'loader.json'), config)
      return inTheWay
    },
  }
}
