import path from 'node:path'
import { Option } from 'commander'
import { abortedError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { EXPORT_TARGETS, type ExportTarget } from '../../export/types.js'
import { terminalWork, type CommandDefinition } from '../command.js'
import { clearProgress, print, printable, warn } from '../output.js'

interface ExportFlags {
  to: ExportTarget
  out: string
  split?: string
  force?: boolean
}

async function askToOverwrite(names: string[], folder: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false
  const { createInterface } = await import('node:readline')
  clearProgress()
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  return new Promise<boolean>((resolve, reject) => {
    terminal.on('SIGINT', () => reject(abortedError())).on('close', () => resolve(false))
    terminal.question(printable(`Overwrite ${listOf(names)} in ${folder}? [y/N] `), (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()))
    })
  }).finally(() => terminal.close())
}

export const exportCommand: CommandDefinition = (program) => {
  program
    .command('export')
    .description('write loader.json and a script that gives its batches')
    .argument('<config>', 'a loader.json')
    .addOption(
      new Option('--to <target>', 'node and python run on the engine; pytorch needs only torch')
        .choices(EXPORT_TARGETS)
        .makeOptionMandatory(),
    )
    .requiredOption('--out <dir>', 'the folder to write')
    .option('--split <name>', 'the split that the script loads by default')
    .option('--force', 'overwrite files without asking')
    .action(async (file: string, { to, out, split, force }: ExportFlags) => {
      const [{ readConfigFile }, { openSource }, { buildExport }, { saveExport }] = await Promise.all([
        import('../../config/file.js'),
        import('../../formats/open.js'),
        import('../../export/build.js'),
        import('../../export/save.js'),
      ])
      const work = terminalWork()
      const config = await readConfigFile(file)
      const source = await openSource(config.dataset, work)
      warn(source.warnings)
      const onWarning = (message: string): void => warn([message])
      const files = await buildExport(config, source, {
        target: to,
        folder: out,
        split,
        signal: work.signal,
        onWarning,
      })
      const overwrite = force ?? ((names: string[]) => askToOverwrite(names, out))
      await saveExport(files, out, { dataset: { path: config.dataset.path, root: source.root }, overwrite })
      for (const name of new Set(files.map((each) => each.name.split('/')[0]))) print(path.join(out, name))
    })
}
