import path from 'node:path'
import { Option } from 'commander'
import { listOf } from '../../errors/wording.js'
import { EXPORT_TARGETS, type ExportTarget } from '../../export/types.js'
import { terminalWork, type CommandDefinition } from '../command.js'
import { print, warn } from '../output.js'
import { confirm } from '../question.js'

interface ExportFlags {
  to: ExportTarget
  out: string
  split?: string
  force?: boolean
}

export const exportCommand: CommandDefinition = (program) => {
  program
    .command('export')
    .description('write loader.json and a script that gives its batches')
    .argument('<path>', 'a loader.json, or a dataset as init would configure it')
    .addOption(
      new Option('--to <target>', 'node and python run on the engine; pytorch needs only torch')
        .choices(EXPORT_TARGETS)
        .makeOptionMandatory(),
    )
    .requiredOption('--out <dir>', 'the folder to write')
    .option('--split <name>', 'the split that the script loads by default')
    .option('--force', 'overwrite files without asking')
    .action(async (file: string, { to, out, split, force }: ExportFlags) => {
      const [{ configFor }, { buildExport }, { checkLoads }, { saveExport }, { warningsUnder }] = await Promise.all([
        import('../config-for.js'),
        import('../../export/build.js'),
        import('../../export/trial.js'),
        import('../../export/save.js'),
        import('../../ops/audio/rates.js'),
      ])
      const work = terminalWork()
      const { config, source } = await configFor(file, { ...work, glance: true })
      warn(warningsUnder(config.transforms, source.warnings))
      const onWarning = (message: string): void => warn([message])
      const options = { target: to, folder: out, split, signal: work.signal, onWarning }
      const files = await buildExport(config, source, options)
      await checkLoads(config, source, options)
      const overwrite = force ?? ((names: string[]) => confirm(`Overwrite ${listOf(names)} in ${out}?`))
      await saveExport(files, out, { dataset: { path: config.dataset.path, root: source.root }, overwrite })
      for (const name of new Set(files.map((each) => each.name.split('/')[0]))) print(path.join(out, name))
    })
}
