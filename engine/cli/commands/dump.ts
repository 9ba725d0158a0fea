import path from 'node:path'
import { plural } from '../../errors/wording.js'
import { ownLoaderError, parseReference } from '../../hosted/reference.js'
import { terminalWork, wholeNumber, type CommandDefinition } from '../command.js'
import { print, warn } from '../output.js'

interface DumpFlags {
  out: string
  epoch: number
  batches?: number
  split?: string
  rank?: number
  worldSize?: number
}

export const dumpCommand: CommandDefinition = (program) => {
  program
    .command('dump')
    .description("write an epoch's batches as npz files")
    .argument('<config>', 'a loader.json')
    .requiredOption('--out <dir>', 'the folder to write')
    .option('--epoch <n>', 'the epoch, from 0', wholeNumber(0), 0)
    .option('--batches <n>', 'stop after this many', wholeNumber(0))
    .option('--split <name>', 'the split to load')
    .option('--rank <n>', 'the rank whose batches to write', wholeNumber(0))
    .option('--world-size <n>', 'the number of ranks', wholeNumber(1))
    .action(async (file: string, { out, ...flags }: DumpFlags) => {
      if (parseReference(file)) throw ownLoaderError(file)
      const [{ readConfigFile }, { dumpBatches }] = await Promise.all([
        import('../../config/file.js'),
        import('../../export/dump.js'),
      ])
      const options = { ...flags, ...terminalWork(), onWarning: (message: string) => warn([message]) }
      const count = await dumpBatches(await readConfigFile(file), path.resolve(out), options)
      print(`Wrote ${plural(count, 'batch', 'batches')} to ${out}`)
    })
}
