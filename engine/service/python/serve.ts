import { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { keepToolsAsWritten } from '../../config/written-tools.js'
import { serialiseError } from '../../errors/errors.js'
import { RingFile } from '../../runtime/ring-file.js'
import { endWithParent } from '../transport/orphan.js'
import type { Request } from './protocol.js'
import { Session } from './session.js'

/**
 * Node makes a pipe non-blocking as it opens it, for every process that shares it. The training script would then lose
 * whatever it prints while the pipe is full.
 */
function keepOutputBlocking(): void {
  for (const stream of [process.stdout, process.stderr]) {
    const { _handle: handle } = stream as { _handle?: { setBlocking?(blocking: boolean): void } }
    handle?.setBlocking?.(true)
  }
}

/** Answers the Python client over an inherited socket, one request at a time, until the client closes it or dies. */
export async function serve(channelFd: number, ringFd: number): Promise<void> {
  keepOutputBlocking()
  endWithParent(1000)
  const channel = new Socket({ fd: channelFd, readable: true, writable: true })
  const gone = new AbortController()
  const session = new Session(new RingFile(ringFd), gone.signal)

  async function answer(line: string): Promise<void> {
    const request = JSON.parse(line) as Request
    const result = await keepToolsAsWritten(request, line)
      .then(() => session.answer(request))
      .catch((error: unknown) => ({ error: serialiseError(error) }))
    if (channel.writable) channel.write(`${JSON.stringify({ id: request.id, ...result })}\n`)
  }

  let answered = Promise.resolve()
  await new Promise<void>((resolve, reject) => {
    // A killed client shows as a reset connection or a broken pipe, which is no failure of ours.
    const end = (): void => resolve()
    channel.on('error', end).on('close', end)
    createInterface({ input: channel })
      .on('line', (line) => void (answered = answered.then(() => answer(line)).catch(reject)))
      .on('error', end)
  }).finally(async () => {
    gone.abort()
    channel.destroy()
    await session.close()
  })
}
