import path from 'node:path'
import type { CodeReference } from '../../hosted/reference.js'
import { realLocation } from '../../runtime/paths.js'
import { readWatchReport } from '../../watch/read-report.js'
import { mainLoader, type WatchedLoader, type WatchReport } from '../../watch/report.js'

/** The training step that a watched run measured. */
export interface WatchedStep {
  stepMs: number
  batchSize?: number
  /** The loader's name in the report. */
  loader: string
  startedAt: string
}

/** The loader of that name or, for a function or a Dataset, the one loader that its file made. */
async function loaderFor({ loaders }: WatchReport, { file, name }: CodeReference): Promise<WatchedLoader | undefined> {
  const real = await realLocation(path.resolve(file))
  const own: WatchedLoader[] = []
  for (const loader of loaders) {
    const files = [loader.target?.replace(/:[^:]*$/, ''), loader.source?.file].filter((each) => each !== undefined)
    if ((await Promise.all(files.map(realLocation))).includes(real)) own.push(loader)
  }
  const role = /val|test|eval/i.test(name ?? '') ? 'evaluation' : 'training'
  const alike = own.filter((loader) => loader.role === role || (loader.role === 'unknown' && own.length === 1))
  return own.find((loader) => loader.name === name) ?? (alike.length === 1 ? alike[0] : undefined)
}

function stepOf(report: WatchReport, loader?: WatchedLoader): WatchedStep | undefined {
  if (!loader || loader.batches < 2) return undefined
  const { stepMs, batchSize, name } = loader
  return { stepMs, batchSize: batchSize ?? undefined, loader: name, startedAt: report.startedAt }
}

/** From a report that the user chose. Any loader of it will do. */
export async function stepIn(file: string, code?: CodeReference): Promise<WatchedStep | undefined> {
  const report = await readWatchReport(file)
  return stepOf(report, (code && (await loaderFor(report, code))) ?? mainLoader(report))
}

/** From the first of these runs that iterated this very loader. */
export async function firstStep(
  runs: { report: WatchReport }[],
  code: CodeReference,
): Promise<WatchedStep | undefined> {
  for (const { report } of runs) {
    const step = stepOf(report, await loaderFor(report, code))
    if (step) return step
  }
  return undefined
}
