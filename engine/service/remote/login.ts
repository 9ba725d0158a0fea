import { abortedError, type BatchscopeError } from '../../errors/errors.js'
import { packageVersion } from '../../runtime/locations.js'
import type { Address } from '../calls/address.js'
import { ServiceChild, type Ending, type Unasked } from '../transport/child.js'
import { HEARTBEAT_MS, SILENCE_MS } from '../transport/standard-streams.js'
import { openAskpass, type Asker } from './askpass.js'
import { dropFailure, loginFailure, silenceFailure, versionFailure } from './failures.js'
import { sshCommand } from './ssh-command.js'

export interface Login {
  address: Address
  /** The path of `batchscope` there. Without one, it is looked for. */
  engine?: string
  /** Without it, ssh asks on this process's terminal. */
  ask?: Asker
}

/** From the last answer to the engine's greeting. A login script on a busy file server can take half of it. */
const PATIENCE_MS = 60_000
/** On a terminal there is no telling when ssh waits for the user. */
const TERMINAL_PATIENCE_MS = 5 * PATIENCE_MS

/** Each side ends a link that has fallen silent. ssh does so sooner, but not where it shares another's connection. */
function keepAlive(child: ServiceChild): void {
  let heard = { bytes: 0, beatsAgo: 0 }
  const heartbeat = setInterval(() => {
    heard = { bytes: child.bytesRead, beatsAgo: child.bytesRead === heard.bytes ? heard.beatsAgo + 1 : 0 }
    // No other call has the number 0.
    void (heard.beatsAgo * HEARTBEAT_MS < SILENCE_MS ? child.call(0, 'machine.ping', undefined) : child.close(0))
  }, HEARTBEAT_MS).unref()
  void child.ended.then(() => clearInterval(heartbeat))
}

/**
 * Starts the engine through the user's ssh. Nothing is sent before it has greeted: until then a login script may
 * have a shell reading the input.
 */
export async function logIn(
  { address, engine, ask }: Login,
  onMessage: (message: Unasked) => void,
  signal: AbortSignal,
): Promise<ServiceChild> {
  // On Windows the helper would be a batch file, and cmd.exe would read the server's prompt as code.
  const command = sshCommand(address, engine, !ask || process.platform !== 'win32')
  let giveUp!: (reason: BatchscopeError) => void
  const givenUp = new Promise<BatchscopeError>((resolve) => (giveUp = resolve))
  let questions = 0
  const relay =
    (asker: Asker): Asker =>
    async (prompt, gone) => {
      questions++
      const answer = await asker(prompt, gone)
      questions--
      timer.refresh()
      if (answer === undefined && !gone.aborted) giveUp(abortedError())
      return answer
    }
  const askpass = ask && process.platform !== 'win32' ? await openAskpass(relay(ask)) : undefined

  let greeted = false
  const explain = (ending: Ending): BatchscopeError =>
    greeted ? dropFailure(address, ending) : loginFailure(address, engine, ending)
  const env = { ...process.env, ...askpass?.env }
  const child = new ServiceChild({ command, env, detached: askpass !== undefined, explain }, onMessage)
  const timer = setTimeout(
    () => questions === 0 && giveUp(silenceFailure(address, child.printed)),
    !ask && process.stderr.isTTY ? TERMINAL_PATIENCE_MS : PATIENCE_MS,
  )
  const cancel = (): void => giveUp(abortedError())
  signal.addEventListener('abort', cancel)
  if (signal.aborted) cancel()
  try {
    const outcome = await Promise.race([child.greeting, child.ended, givenUp])
    if (typeof outcome !== 'string') throw outcome
    if (outcome !== packageVersion()) throw versionFailure(address, outcome)
    greeted = true
  } catch (error) {
    await child.close(0)
    throw error
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', cancel)
    await askpass?.close()
  }
  keepAlive(child)
  return child
}
