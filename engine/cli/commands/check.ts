import { abortedError, exitStatusOf } from '../../errors/errors.js'
import { formatCount } from '../../errors/wording.js'
import type { HealthReport } from '../../inspect/health/report/report.js'
import { terminalWork, type CommandDefinition } from '../command.js'
import { excludedKeys, openPath, pathCommand, type PathFlags } from '../open-path.js'
import { print, printJson, table, warn } from '../output.js'

const SHOWN_A_KIND = 10

interface CheckOptions extends PathFlags {
  json?: boolean
  csv?: string
}

function printFindings({ kinds, findings }: HealthReport): void {
  for (const { kind, title, severity, count, advice } of kinds) {
    const shown = findings.filter((finding) => finding.kind === kind).slice(0, SHOWN_A_KIND)
    print(`${title}: ${formatCount(count)} (${severity})\n  ${advice}`)
    print(
      table(
        shown.map(({ split, key, message }) => [key || split, message]),
        '  ',
      ),
    )
    if (count > shown.length) print(`  and ${formatCount(count - shown.length)} more: use --json or --csv to list them`)
    print('')
  }
}

export const checkCommand: CommandDefinition = (program) => {
  pathCommand(program, 'check', 'check one split, and not all')
    .description('decode every sample, and report what would break or mislead a run')
    .option('--json', 'print the report as JSON')
    .option('--csv <file>', 'also save the findings as CSV')
    .action(async (target: string, options: CheckOptions) => {
      const work = terminalWork()
      const opened = await openPath(target, options, work)
      const { source, config } = opened
      const [{ scanHealth }, { describeCoverage }, { prepareOutput }, { warningsUnder }] = await Promise.all([
        import('../../inspect/health/scan.js'),
        import('../../inspect/health/report/coverage.js'),
        import('../output-file.js'),
        import('../../ops/audio/rates.js'),
      ])
      const dataset = config?.dataset.path ?? (await import('../../config/file.js')).absolutePath(target)
      const csv = options.csv === undefined ? undefined : await prepareOutput(options.csv, dataset, source.root)
      warn(warningsUnder(config?.transforms, source.warnings))
      const exclude = await excludedKeys(opened, work)
      const report = await scanHealth(source, { config, exclude, split: options.split, ...work })
      if (options.json) {
        printJson(report)
      } else {
        printFindings(report)
        print(describeCoverage(report) + (report.complete && report.kinds.length === 0 ? ' No problems found.' : ''))
      }
      if (csv !== undefined) {
        const { saveCsv } = await import('../../inspect/health/report/save.js')
        await saveCsv(report, csv)
      }
      if (!report.complete) throw abortedError()
      if (report.kinds.some(({ severity }) => severity === 'error')) process.exitCode = exitStatusOf('DATA_CORRUPT')
    })
}
