import { hostname } from 'node:os'
import type { Duplex } from 'node:stream'
import { packageVersion } from '../../runtime/locations.js'
import type { UntypedCaller } from '../calls/call.js'
import { validated } from '../dispatch.js'
import { openService } from '../service.js'
import { greetingOf, messagesIn, requestSchema, toFrame, type Response } from './frames.js'
import { asksThumbnails, compressPictures } from './pictures.js'
import { RunningCalls } from './running-calls.js'
import type { ServeOptions } from './standard-streams.js'

/** Runs a service for the client at the other end of `channel`, until that client closes it or dies. */
export async function serveChannel(channel: Duplex, { dataFolder, isRemote }: ServeOptions): Promise<void> {
  // A killed client shows as a reset connection or a broken pipe, which is no failure of ours.
  channel.on('error', () => undefined)
  const send = (response: Response): void => void (channel.writable && channel.write(toFrame(response)))
  channel.write(greetingOf(packageVersion()))
  const machine = isRemote ? hostname() : undefined
  const service = await openService({ dataFolder, machine, onEvent: (event) => send({ kind: 'event', event }) })
  const call = service.call as UntypedCaller
  const running = new RunningCalls((id, update) => send({ kind: 'update', id, update }))
  try {
    for await (const message of messagesIn(channel)) {
      const request = validated(requestSchema, message)
      const { id } = request
      if (request.kind === 'cancel') running.cancel(id)
      else {
        const { name, input } = request
        const compress = (result: unknown): Promise<unknown> =>
          compressPictures(result, isRemote && asksThumbnails(name, input))
        void running
          .answer(id, (context) => call(name, input, context).then(compress))
          .then((reply) => send({ kind: 'reply', id, reply }))
      }
    }
  } catch (error) {
    if (!channel.errored) throw error
  } finally {
    await service.close()
    await new Promise((resolve) => channel.end(resolve))
  }
}
