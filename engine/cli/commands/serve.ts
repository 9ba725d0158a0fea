import { wholeNumber, type CommandDefinition } from '../command.js'

export const serveCommand: CommandDefinition = (program) => {
  program
    .command('serve', { hidden: true })
    .description('serve batches to the Python client, which starts this itself')
    .requiredOption('--channel <fd>', 'an inherited socket for requests', wholeNumber(0))
    .requiredOption('--ring <fd>', 'an inherited file for batches', wholeNumber(0))
    .action(async ({ channel, ring }: { channel: number; ring: number }) => {
      const { serve } = await import('../../service/python/serve.js')
      await serve(channel, ring)
      // A timer or socket in a user's module must not keep the engine alive after its client.
      process.exit()
    })
}
