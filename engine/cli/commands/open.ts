import { existsSync } from 'node:fs'
import path from 'node:path'
import { BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import { packageRoot } from '../../runtime/locations.js'
import type { CommandDefinition } from '../command.js'
import { runElectron } from '../electron/launch.js'
import { hasDisplay } from '../electron/system.js'

/** Chromium's switches for graphics trouble and debugging, which go to the app as they are. */
const APP_SWITCH =
  /^--(disable-gpu|no-sandbox|(enable-features|ozone-platform|user-data-dir|remote-debugging-port|inspect)=.+)$/
/** A pattern names several files, and it is the app that expands it. */
const PATTERN = /[*?{[]/

function usageError(message: string): BatchscopeError {
  return new BatchscopeError('USAGE', `${message}\nRun "batchscope --help" to see the commands.`)
}

function checkArguments([target, ...extra]: string[], commands: string[]): void {
  if (target !== undefined && !existsSync(target) && /^\w[\w-]*$/.test(target)) {
    throw new BatchscopeError('USAGE', `"${target}" is neither a command nor a path.\n${suggest(target, commands)}`)
  }
  const option = [target, ...extra].find((word) => word?.startsWith('-') && !existsSync(word))
  if (option) throw usageError(`Unknown option "${option}".`)
  if (extra.length > 0) throw usageError(`The app opens one path, and ${extra.length + 1} were given.`)
  if (target !== undefined && !existsSync(target) && !PATTERN.test(target)) {
    throw toBatchscopeError({ code: 'ENOENT', path: path.resolve(target) })
  }
}

function noDisplayError(target = 'PATH'): BatchscopeError {
  const cli = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'batchscope'
  return new BatchscopeError(
    'USAGE',
    'There is no display to open the app on: neither DISPLAY nor WAYLAND_DISPLAY is set.\n' +
      `The CLI needs none. Try "${cli} inspect ${target}", or "${cli} --help" for all its commands.`,
  )
}

export const openCommand: CommandDefinition = (program) => {
  program
    .usage('[PATH]\n       batchscope COMMAND [options]')
    .argument('[PATH...]', 'a dataset or config to open in the app; without one, the app shows a demo dataset')
    .helpCommand(true)
    // A mistyped command comes with its options, and the command is the mistake to point out.
    .allowUnknownOption()
    .action(async (words: string[]) => {
      const switches = words.filter((word) => APP_SWITCH.test(word))
      const targets = words.filter((word) => !APP_SWITCH.test(word))
      const commandNames = program
        .createHelp()
        .visibleCommands(program)
        .map((command) => command.name())
      checkArguments(targets, commandNames)
      if (!hasDisplay()) throw noDisplayError(targets[0])
      process.exitCode = await runElectron([...switches, packageRoot, ...targets.map((target) => path.resolve(target))])
    })
}
