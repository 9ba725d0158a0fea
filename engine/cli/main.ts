#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { exitStatusOf, toBatchscopeError } from '../errors/errors.js'
import { packageVersion } from '../runtime/locations.js'
import { prepareTask } from '../runtime/task.js'
import { commands } from './commands/index.js'
import { clearProgress, printError } from './output.js'

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1))

const program = new Command('batchscope')
  .description('Inspect machine-learning datasets and tune the data loader.')
  .version(packageVersion())
  .exitOverride()
for (const define of commands) define(program)
for (const command of program.commands) {
  command.showHelpAfterError(`Run "batchscope ${command.name()} --help" to see how it is used.`)
}
// The thread that will index the dataset starts while this one loads the command, and reads any config.
program.hook('preAction', (_, command) => {
  if (command.name() === 'inspect' || (command.name() !== 'open' && command.args[0]?.endsWith('.json')))
    prepareTask(new URL('../formats/index-task.js', import.meta.url))
})

try {
  await program.parseAsync(process.argv, { from: 'node' })
  clearProgress()
} catch (thrown) {
  if (thrown instanceof CommanderError) {
    process.exitCode = thrown.exitCode === 0 ? 0 : exitStatusOf('USAGE')
  } else {
    const error = toBatchscopeError(thrown)
    printError(error, process.argv)
    if (process.env.BATCHSCOPE_DEBUG) console.error(thrown)
    process.exitCode = exitStatusOf(error.code)
  }
}
