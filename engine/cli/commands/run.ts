import { nonNegativeNumber, terminalWork, wholeNumber, type CommandDefinition } from '../command.js'
import { CONSENT_FLAG, PYTHON_FLAG } from '../named-code.js'
import type { RunFlags } from '../tuning/run.js'

export const runCommand: CommandDefinition = (program) => {
  program
    .command('run')
    .description('load whole epochs at the pace of a training step, and name the bottleneck')
    .argument('<path>', 'a loader.json, a dataset as init would configure it, or FILE.py:NAME')
    .option('--epochs <n>', 'how many epochs to load', wholeNumber(1), 1)
    .option('--step-ms <ms>', 'the time of one training step; 0 is flat out', nonNegativeNumber, 0)
    .option('--split <name>', 'the split to load')
    .option('--trace <file>', 'save a Chrome trace, which Perfetto opens')
    .option(...PYTHON_FLAG)
    .option(...CONSENT_FLAG)
    .option('--json', 'print JSON')
    .action(async (file: string, flags: RunFlags) => {
      const { runAndReport } = await import('../tuning/run.js')
      await runAndReport(file, flags, terminalWork())
    })
}
