import path from 'node:path'
import { Option } from 'commander'
import { BatchscopeError } from '../../errors/errors.js'
import { wholeNumber, type CommandDefinition } from '../command.js'

interface ServeOptions {
  data?: string
  remote?: boolean
  channel?: number
  ring?: number
}

/** The Python client passes a socket for its requests and a file for its batches. */
const inherited = (flag: string): Option => new Option(`${flag} <fd>`).argParser(wholeNumber(0)).hideHelp()

export const serveCommand: CommandDefinition = (program) => {
  program
    .command('serve')
    .description("answer the app's calls on standard input and output, until the input closes")
    .option('--data <folder>', "where settings, edited configs and runs are kept (default: the app's folder)")
    .option('--remote', 'the app is on another machine: send thumbnails as JPEG, and end if it falls silent')
    .addOption(inherited('--channel'))
    .addOption(inherited('--ring'))
    .action(async ({ data, remote = false, channel, ring }: ServeOptions) => {
      if (channel === undefined && ring === undefined) {
        const { serveStandardStreams } = await import('../../service/transport/standard-streams.js')
        const { defaultDataFolder } = await import('../../service/stores/data-folder.js')
        process.exitCode = await serveStandardStreams({
          dataFolder: path.resolve(data ?? defaultDataFolder()),
          isRemote: remote,
        })
        return
      }
      if (channel === undefined || ring === undefined) {
        throw new BatchscopeError('USAGE', '--channel and --ring go together.\nGive both, or neither.')
      }
      const { serve } = await import('../../service/python/serve.js')
      await serve(channel, ring)
      // A timer or socket in a user's module must not keep the engine alive after its client.
      process.exit()
    })
}
