import { openReader } from '../../../dataset/description.js'
import { viewIn } from '../../../formats/views/view.js'
import type { Flag, WholeDataset } from '../checks/check.js'
import { CHECKS } from '../checks/index.js'
import { findFamilies } from '../duplicates/families.js'
import { addFlag, type FlagsByKind } from './flags.js'
import { REPORT_VERSION, type Finding, type HealthReport, type SampleRef, type Severity } from './report.js'
import { EXCLUDED, splitAt, UNSCANNED, type ScannedSplit, type Survey } from '../survey/survey.js'

export interface ReportInput {
  splits: ScannedSplit[]
  survey: Survey
  flags: FlagsByKind
  labelNames: Map<number, string>
  /** A cancelled scan leaves out the search for near duplicates, to end promptly. */
  complete: boolean
}

const SEVERITIES: Severity[] = ['error', 'warning', 'note']

/** The splits that are carved from one have its strays in common. */
function straysIn(splits: ScannedSplit[]): WholeDataset['strays'] {
  const all = splits.flatMap(({ name, description }) =>
    ((viewIn(description)?.whole ?? description).strays ?? []).map((message) => [message, name] as const),
  )
  const first = new Map(all.toReversed())
  return all.flatMap(([message, name]) => (first.get(message) === name ? [[name, message]] : []))
}

/** Runs the checks of the whole dataset, and gives every finding its key. */
export default async function buildReport({
  splits,
  survey,
  flags,
  labelNames,
  complete,
}: ReportInput): Promise<HealthReport> {
  const readers = await Promise.all(splits.map(({ description }) => openReader(description)))
  const locate = (position: number): SampleRef => {
    const split = splitAt(survey, position)
    const index = position - split.start
    return { split: split.name, index, key: readers[survey.splits.indexOf(split)].key(index) }
  }
  const toFinding = ({ kind, at, related, ...rest }: Flag): Finding => ({
    kind,
    ...(typeof at === 'number' ? locate(at) : { split: at, index: null, key: '' }),
    ...rest,
    ...(related !== undefined && { related: locate(related) }),
  })
  const classes = survey.splits.find(({ label }) => label?.classes)?.label?.classes
  const dataset: WholeDataset = {
    survey,
    complete,
    locate,
    strays: straysIn(splits),
    families: findFamilies(survey, { near: complete }),
    className: (label) => labelNames.get(label) ?? (classes?.[label] || String(label)),
  }
  // Threads finish their chunks in any order.
  for (const { listed } of flags.values()) listed.sort((a, b) => Number(a.at) - Number(b.at))
  for (const check of CHECKS) for (const flag of check.dataset?.(dataset) ?? []) addFlag(flags, flag)

  const found = CHECKS.flatMap(({ kinds }) => kinds)
    .filter(({ kind }) => flags.has(kind))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .map((kind) => ({ kind, ...flags.get(kind.kind)! }))
  const countOf = (state: number): number => survey.states.reduce((count, own) => count + Number(own === state), 0)
  const total = survey.states.length
  const excluded = countOf(EXCLUDED)
  const report: HealthReport = {
    version: REPORT_VERSION,
    complete,
    scanned: total - excluded - countOf(UNSCANNED),
    excluded,
    total,
    kinds: found.map(({ kind, count, listed }) => ({ ...kind, count, listed: listed.length })),
    findings: found.flatMap(({ listed }) => listed.map(toFinding)),
  }
  for (const reader of readers) reader.close?.()
  return report
}
