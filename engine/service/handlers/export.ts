import path from 'node:path'
import { buildExport } from '../../export/build.js'
import { saveExport } from '../../export/save.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'

/** An export is of the config, so it loads the config's own split whichever one is on view. */
export function exportHandlers({ workspace }: ServiceContext): HandlersOf<'export'> {
  return {
    async 'export.preview'(target, { signal }) {
      const { config, source } = workspace.current()
      const warnings: string[] = []
      const onWarning = (message: string): void => void warnings.push(message)
      return { files: await buildExport(config, source, { target, signal, onWarning }), warnings }
    },

    async 'export.write'({ target, folder, overwrite }, { signal }) {
      const { config, source } = workspace.current()
      await workspace.refuseInsideDataset(folder)
      const files = await buildExport(config, source, { target, folder, signal })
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
