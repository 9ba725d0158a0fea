import type { Adoption } from '../../adopt/types.js'
import { proofText, speedUpText } from '../../adopt/wording.js'
import { listOf } from '../../errors/wording.js'
import { terminalWork, type CommandDefinition } from '../command.js'
import { PYTHON_FLAG } from '../named-code.js'
import { print, printJson, table } from '../output.js'
import { confirm } from '../question.js'

interface AdoptFlags {
  out: string
  python?: string
  force?: boolean
  json?: boolean
}

function describe(adoption: Adoption): string {
  const { same, unsupported, reasons, written, lines, notes } = adoption
  if (unsupported.length > 0) {
    const rows = unsupported.map((name, at) => [name, reasons[at]])
    return `Nothing was written, because these cannot be carried over:\n${table(rows, '  ')}`
  }
  if (!same) return `Nothing was written, because the samples differ.\n${proofText(adoption)}`
  const paragraphs = [
    [proofText(adoption), speedUpText(adoption)?.join(' '), `Wrote ${written.join(' and ')}`],
    ['Put these in place of your DataLoader. The training loop stays as it is.', ...lines.map((line) => `  ${line}`)],
    notes.length > 0 ? ['What differs:', ...notes.map((note) => `  - ${note}`)] : [],
  ]
  return paragraphs.flatMap((paragraph) => paragraph.join('\n') || []).join('\n\n')
}

export const adoptCommand: CommandDefinition = (program) => {
  program
    .command('adopt')
    .description('turn a PyTorch DataLoader into a loader.json that gives the same samples')
    .argument('<FILE.py:NAME>', 'a DataLoader, a Dataset, or a function with no arguments that returns one')
    .option('--out <file>', 'the file to write', 'loader.json')
    .option(...PYTHON_FLAG)
    .option('--force', 'overwrite files without asking')
    .option('--json', 'print JSON')
    .action(async (location: string, flags: AdoptFlags) => {
      const [{ adopt, withNewPython }, { targetAt }, { findPython }] = await Promise.all([
        import('../../adopt/adopt.js'),
        import('../../adopt/target.js'),
        import('../../hosted/find-python.js'),
      ])
      const target = await targetAt(location)
      const work = terminalWork()
      const withPython = withNewPython(await findPython(flags.python, work.signal))
      const overwrite = flags.force ?? ((files: string[]) => confirm(`Overwrite ${listOf(files)}?`))
      const adoption = await adopt(target, withPython, { ...work, out: flags.out, overwrite })
      if (flags.json) printJson(adoption)
      else print(describe(adoption))
      if (!adoption.same) process.exitCode = 1
    })
}
