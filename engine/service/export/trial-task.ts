import type { Config } from '../../config/schema.js'
import { checkLoads } from '../../export/trial.js'
import type { ExportTarget } from '../../export/types.js'
import type { Source } from '../../formats/source.js'

export interface TrialRequest {
  config: Config
  source: Source
  target: ExportTarget
}

/** A trial reads and decodes in the thread that runs it. Returns its warnings. */
export default async function tryExport({ config, source, target }: TrialRequest): Promise<string[]> {
  const warnings: string[] = []
  await checkLoads(config, source, { target, onWarning: (warning) => warnings.push(warning) })
  return warnings
}
