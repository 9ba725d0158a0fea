import { existsSync } from 'node:fs'
import path from 'node:path'
import { BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import { parseReference } from '../../hosted/reference.js'
import { packageRoot } from '../../runtime/locations.js'
import { isAddress, parseAddress } from '../../service/calls/address.js'
import type { CommandDefinition } from '../command.js'
import { runElectron } from '../electron/launch.js'
import { hasDisplay } from '../electron/system.js'
import { isUrl } from '../../storage/location.js'
import { withoutSecrets } from '../../storage/secrets.js'

/** Chromium's switches for graphics trouble and debugging, which go to the app as they are. */
const APP_SWITCH =
  /^--(disable-gpu|no-sandbox|(enable-features|ozone-platform|user-data-dir|remote-debugging-port|inspect|python)=.+)$/
/** A pattern names several files, and it is the app that expands it. */
const PATTERN = /[*?{[]/

/** The app takes it as one word. As an option of the program itself, it would hide that of each command. */
function withPythonSwitch(words: string[]): string[] {
  const at = words.indexOf('--python')
  const joined = at < 0 || at === words.length - 1 ? words : words.toSpliced(at, 2, `--python=${words[at + 1]}`)
  // On another machine, it names a Python there.
  if (words.some(isAddress)) return joined
  return joined.map((word) => word.replace(/(?<=^--python=).*[\\/].*/s, (file) => path.resolve(file)))
}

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
  if (target && isAddress(target)) return void parseAddress(target)
  if (target && isUrl(target)) return
  const file = target && (parseReference(target)?.file ?? target)
  if (file !== undefined && !existsSync(file) && !PATTERN.test(file)) {
    throw toBatchscopeError({ code: 'ENOENT', path: path.resolve(file) })
  }
}

function noDisplayError(target = 'PATH'): BatchscopeError {
  const cli = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'batchscope'
  return new BatchscopeError(
    'USAGE',
    'There is no display to open the app on: neither DISPLAY nor WAYLAND_DISPLAY is set.\n' +
      `The CLI needs none. Try "${cli} inspect ${target}", or "${cli} --help" for all its commands.\n` +
      'To see this machine in the app on your own computer, use File > Connect there.',
  )
}

export const openCommand: CommandDefinition = (program) => {
  program
    .usage('[PATH]\n       batchscope COMMAND [options]')
    .argument(
      '[PATH...]',
      'a dataset, its URL, a config, FILE.py:NAME or ssh://HOST/PATH to open in the app; without one, what was open last',
    )
    .helpCommand(true)
    // A mistyped command comes with its options, and the command is the mistake to point out.
    .allowUnknownOption()
    .action(async (given: string[]) => {
      const words = withPythonSwitch(given)
      const switches = words.filter((word) => APP_SWITCH.test(word))
      const targets = words.filter((word) => !APP_SWITCH.test(word))
      const commandNames = program
        .createHelp()
        .visibleCommands(program)
        .map((command) => command.name())
      checkArguments(targets, commandNames)
      if (!hasDisplay()) throw noDisplayError(targets[0] && withoutSecrets(targets[0]))
      process.exitCode = await runElectron([
        ...switches,
        packageRoot,
        ...targets.map((target) => (isUrl(target) ? withoutSecrets(target) : path.resolve(target))),
      ])
    })
}
