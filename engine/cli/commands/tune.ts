import { InvalidArgumentError, Option } from 'commander'
import { ranksOnMachine } from '../../runtime/machine/local-ranks.js'
import { nonNegativeNumber, terminalWork, wholeNumber, type CommandDefinition } from '../command.js'
import { CONSENT_FLAG } from '../named-code.js'
import type { TuneFlags } from '../tuning/tune.js'

/** `4GiB` and `4G` count in 1024s, `4GB` in 1000s, and a bare number is bytes. */
export function byteCount(text: string): number {
  const [, amount, prefix, suffix] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(ib|i|b)?|b)?$/.exec(text.toLowerCase()) ?? []
  const bytes = Math.floor(Number(amount) * (suffix === 'b' ? 1000 : 1024) ** (prefix ? 'kmgt'.indexOf(prefix) + 1 : 0))
  if (bytes > 0) return bytes
  throw new InvalidArgumentError('Give a size such as 4GiB or 512MiB.')
}

function seconds(text: string): number {
  const value = Number(text.replace(/s$/, ''))
  if (value > 0 && Number.isFinite(value)) return value
  throw new InvalidArgumentError('Give a number of seconds above 0.')
}

function listOf(minimum: number): (text: string) => number[] {
  return (text) => text.split(',').map((item) => wholeNumber(minimum)(item.trim()))
}

export const tuneCommand: CommandDefinition = (program) => {
  program
    .command('tune')
    .description('find the cheapest settings that keep up with a training step')
    .argument('<path>', 'a loader.json, a dataset as init would configure it, or FILE.py:NAME')
    .option(
      '--step-ms <ms>',
      'the time of one training step (default: 0, flat out, or as FILE.py was last watched)',
      nonNegativeNumber,
    )
    .option('--watched <file>', 'take the step time from a report of "batchscope watch"')
    .option('--memory <size>', "the memory budget of all ranks, such as 4GiB (default: half the machine's)", byteCount)
    .option('--budget <seconds>', 'the most time to take', seconds, 60)
    .option('--ranks <n>', 'how many ranks share this machine', wholeNumber(1), ranksOnMachine())
    .option('--max-workers <n>', 'the most workers to try (default: 32, or twice the cores)', wholeNumber(1))
    .option('--batch-sizes <list>', "batch sizes to try, such as 32,64 (default: only the config's)", listOf(1))
    .option('--workers <list>', 'sweep these worker counts instead of searching', listOf(0))
    .option('--prefetch <list>', 'sweep these prefetch depths instead of searching', listOf(1))
    .option('--no-webgpu', 'do not time WebGPU')
    .addOption(
      new Option('--engine <name>', 'what to measure').choices(['batchscope', 'pytorch']).default('batchscope'),
    )
    .option('--python <file>', 'a Python with torch, for FILE.py:NAME or --engine pytorch')
    .option(...CONSENT_FLAG)
    .option('--split <name>', 'the split to tune')
    .option('--out <file>', "save the config with the chosen settings, or a DataLoader's arguments as JSON")
    .option('--json', 'print JSON')
    .action(async (file: string, flags: TuneFlags) => {
      const { tuneAndReport } = await import('../tuning/tune.js')
      await tuneAndReport(file, flags, terminalWork())
    })
}
