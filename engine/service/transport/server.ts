import type { Duplex } from 'node:stream'
import type { UntypedCaller } from '../calls/call.js'
import { validated } from '../dispatch.js'
import { openService } from '../service.js'
import { messagesIn, requestSchema, toFrame, type Response } from './frames.js'
import { compressPictures } from './pictures.js'
import { RunningCalls } from './running-calls.js'

/** Runs a service for the client at the other end of `channel`, until that client closes it or dies. */
export async function serveChannel(channel: Duplex, dataFolder: string): Promise<void> {
  // A killed client shows as a reset connection or a broken pipe, which is no failure of ours.
  channel.on('error', () => undefined)
  const send = (response: Response): void => void (channel.writable && channel.write(toFrame(response)))
  const service = await openService({ dataFolder, onEvent: (event) => send({ kind: 'event', event }) })
  const call = service.call as UntypedCaller
  const running = new RunningCalls((id, update) => send({ kind: 'update', id, update }))
  try {
    for await (const message of messagesIn(channel)) {
      const request = validated(requestSchema, message)
      const { id } = request
      if (request.kind === 'cancel') running.cancel(id)
      else {
        void running
          .answer(id, (context) => call(request.name, request.input, context).then(compressPictures))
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
