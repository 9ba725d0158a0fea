import { constants } from 'node:fs'
import { access, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { wholeNumber, type CommandDefinition } from '../command.js'
import { note } from '../output.js'

/** Before the run, which may take days. */
async function checkOutput(file: string): Promise<void> {
  const { isFolder } = await import('../../runtime/paths.js')
  if (await isFolder(file)) throw new BatchscopeError('USAGE', `Cannot write ${file}: it is a folder.\nName a file.`)
  await mkdir(path.dirname(file), { recursive: true })
  await access(path.dirname(file), constants.W_OK)
}

export const watchCommand: CommandDefinition = (program) => {
  program
    .command('watch')
    .description('run a PyTorch script with no edit, and report on each DataLoader that it iterates')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'such as python train.py --epochs 2')
    .option('--batches <n>', 'end the script once a loader has given this many batches', wholeNumber(1))
    .option('--out <file>', 'save the report as JSON')
    .action(async (command: string[], { batches, out }: { batches?: number; out?: string }) => {
      if (process.argv.slice(-command.length).some((word, at) => word !== command[at])) {
        const fix = 'Put -- before the command: batchscope watch --batches 50 -- python train.py'
        throw new BatchscopeError('USAGE', `Cannot tell the command's options from those of watch.\n${fix}`)
      }
      const file = out === undefined ? undefined : path.resolve(out)
      if (file) await checkOutput(file)
      const { watch } = await import('../../watch/watch.js')
      const { endAlike } = await import('../../watch/command.js')
      const { writeAtomically } = await import('../../runtime/write-file.js')
      const { report, text, ending } = await watch(command, batches)
      note(`\n${text}`)
      if (file) await writeAtomically(file, `${JSON.stringify(report)}\n`)
      endAlike(ending)
    })
}
