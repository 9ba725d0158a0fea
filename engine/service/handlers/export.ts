import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { buildExport } from '../../export/build.js'
import { saveExport } from '../../export/save.js'
import type { exportCalls } from '../calls/export.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../../../src/main/ipc.js'

/** An export is of the config, so it loads the config's own split whichever one is on view. */
export function exportHandlers({ workspace, dialogs }: AppContext): Handlers<typeof exportCalls> {
  return {
    async 'export.preview'(target, { signal }) {
      const { config, source } = workspace.current()
      const warnings: string[] = []
      const onWarning = (message: string): void => void warnings.push(message)
      return { files: await buildExport(config, source, { target, signal, onWarning }), warnings }
    },

    async 'export.save'(target, { signal }) {
      const { config, source } = workspace.current()
      const folder = await dialogs.chooseFolder('Choose a folder for the export')
      if (folder === undefined) return undefined
      const overwrite = (names: string[]): Promise<boolean> =>
        dialogs.confirm('Replace the files that are there?', `${folder} already has ${listOf(names)}.`, 'Replace')
      const files = await buildExport(config, source, { target, folder, signal })
      try {
        await saveExport(files, folder, { dataset: { path: config.dataset.path, root: source.root }, overwrite })
        return folder
      } catch (error) {
        if (error instanceof BatchscopeError && error.code === 'FILE_EXISTS') return undefined
        throw error
      }
    },
  }
}
