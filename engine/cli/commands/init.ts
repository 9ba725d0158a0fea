import { existsSync } from 'node:fs'
import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { terminalWork, wholeNumber, type CommandDefinition } from '../command.js'
import type { Answers } from '../config-for.js'
import { print, warn } from '../output.js'
import { confirm } from '../question.js'
import { isMasked, MASKED_NOTE } from '../../storage/secrets.js'

interface InitFlags extends Answers {
  out: string
  force?: boolean
}

async function refuseExisting(out: string): Promise<void> {
  if (!existsSync(out) || (await confirm(`Overwrite ${out}?`))) return
  const message = `${out} exists already.\nChoose another file with --out, or add --force to overwrite.`
  throw new BatchscopeError('FILE_EXISTS', message, { path: path.resolve(out) })
}

export const initCommand: CommandDefinition = (program) => {
  program
    .command('init')
    .description('write the config that the app would start with')
    .argument('<path>', 'a file, folder, URL, quoted glob or brace pattern')
    .option('--out <file>', 'the file to write', 'loader.json')
    .option('--format <name>', 'the format, where the path holds more than one kind of data')
    .option('--reading <n>', 'which reading to take, where the data has several', wholeNumber(1))
    .option('--force', 'overwrite the file without asking')
    .action(async (location: string, { out, force, ...answers }: InitFlags) => {
      const [{ configFor }, { prepareOutput }, { formatConfig }, { writeAtomically }] = await Promise.all([
        import('../config-for.js'),
        import('../output-file.js'),
        import('../../config/file.js'),
        import('../../runtime/write-file.js'),
      ])
      const { config, source } = await configFor(location, { ...terminalWork(), glance: true }, answers)
      warn(isMasked(config.dataset.path) ? [...source.warnings, MASKED_NOTE] : source.warnings)
      const file = await prepareOutput(out, config.dataset.path, source.root)
      if (!force) await refuseExisting(out)
      await writeAtomically(file, formatConfig(config, path.dirname(file)))
      print(`Wrote ${out}`)
    })
}
