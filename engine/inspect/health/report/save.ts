import Papa from 'papaparse'
import { formatCount } from '../../../errors/wording.js'
import { writeAtomically } from '../../../runtime/write-file.js'
import { describeCoverage } from './coverage.js'
import type { HealthReport } from './report.js'

/** What a spreadsheet would run as a formula. Such a cell gets an apostrophe in front. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/
/** Without it, Excel reads the file in a local code page. */
const BYTE_ORDER_MARK = '\ufeff'

export function reportToCsv(report: HealthReport): string {
  // A CSV file has nowhere else to say that it is not the whole story.
  const caveats = [
    ...(report.complete ? [] : [{ kind: 'partial-scan', message: describeCoverage(report) }]),
    ...report.kinds
      .filter(({ count, listed }) => listed < count)
      .map(({ kind, count, listed }) => ({ kind, message: `${formatCount(count - listed)} more are not listed.` })),
  ]
  const data = [
    ...caveats,
    ...report.findings.map(({ related, ...finding }) => ({ ...finding, related: related?.key })),
  ]
  const fields = ['kind', 'split', 'index', 'key', 'message', 'field', 'set', 'keep', 'related']
  return `${BYTE_ORDER_MARK}${Papa.unparse({ fields, data }, { escapeFormulae: FORMULA }).trimEnd()}\r\n`
}

export function saveCsv(report: HealthReport, file: string): Promise<void> {
  return writeAtomically(file, reportToCsv(report))
}
