import { readConfigFile } from '../../config/file.js'
import { open } from '../../formats/testing/datasets.js'
import { buildExport } from '../build.js'
import { saveExport } from '../save.js'
import { checkLoads } from '../trial.js'
import type { ExportTarget } from '../types.js'

/** What `batchscope export FILE --force` does, without the process and the thread that take most of its time. */
export async function exportConfig(file: string, target: ExportTarget, folder: string) {
  const config = await readConfigFile(file)
  const source = structuredClone(await open('', config.dataset))
  const files = await buildExport(config, source, { target, folder })
  await checkLoads(config, source, { target, folder })
  await saveExport(files, folder, { dataset: { path: config.dataset.path, root: source.root }, overwrite: true })
  return folder
}
