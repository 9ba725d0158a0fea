import { Socket } from 'node:net'
import { exitStatusOf, toBatchscopeError } from '../../errors/errors.js'
import { endWithParent } from './orphan.js'
import { serveChannel } from './server.js'
import type { ServeOptions } from './standard-streams.js'

const [channelFd, options] = process.argv.slice(2)

/** Longer than the service itself waits for its threads. */
const GRACE_MS = 7_000

endWithParent(GRACE_MS)
// These reach the whole process group. The channel then closes, and what is unsaved is saved.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined)

try {
  await serveChannel(new Socket({ fd: Number(channelFd), allowHalfOpen: true }), JSON.parse(options) as ServeOptions)
} catch (thrown) {
  const { code, message } = toBatchscopeError(thrown)
  console.error(`Error: ${message}`)
  process.exitCode = exitStatusOf(code)
}
// A timer or socket in a user's module must not keep the service alive after its client.
process.exit()
