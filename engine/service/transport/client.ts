import { fileURLToPath } from 'node:url'
import type { BatchscopeError } from '../../errors/errors.js'
import type { UntypedCaller } from '../calls/call.js'
import { remoteCaller } from '../calls/remote.js'
import type { WorkspaceState } from '../calls/workspace.js'
import type { Service } from '../contract.js'
import { closedError, type ServiceOptions } from '../service.js'
import { ServiceChild } from './child.js'
import { expandPictures } from './pictures.js'

/**
 * The service that `command` runs on its standard streams. If that process dies, the open dataset fails with the
 * cause. The next call starts another process, in which `workspace.reload` opens the dataset again.
 */
export function connectService(command: readonly string[], onEvent: ServiceOptions['onEvent']): Service {
  let child: ServiceChild | undefined
  let closed = false
  let state: WorkspaceState | undefined
  /** What was open in a process that died, until another has opened something. */
  let lostPath: string | undefined

  function start(): ServiceChild {
    const started = new ServiceChild(command, (message) => {
      if (message.kind === 'update') return remote.update(message.id, message.update)
      if (message.event.kind === 'workspace') [state, lostPath] = [message.event.state, undefined]
      onEvent(message.event)
    })
    void started.ended.then(lose)
    return started
  }

  function lose(error: BatchscopeError): void {
    child = undefined
    if (closed || state?.path === undefined) return
    const { path, name, recent } = state
    lostPath = path
    const status = { phase: 'failed' as const, error: error.toJSON() }
    onEvent({ kind: 'workspace', state: { path, name, recent, status, sessionId: 0, lastEdit: 0 } })
  }

  const remote = remoteCaller({
    call: (id, name, input) => (child ??= start()).call(id, name, input),
    cancel: (id) => child?.cancel(id),
  })

  const call: UntypedCaller = async (name, input, options) => {
    if (closed) throw closedError()
    if (name === 'workspace.reload' && lostPath !== undefined) return remote.call('workspace.open', lostPath, options)
    return expandPictures(await remote.call(name, input, options))
  }

  return {
    call: call as Service['call'],
    async close() {
      closed = true
      await child?.close()
    },
  }
}

/** The service in a child process on this machine. */
export function spawnService({ dataFolder, onEvent }: ServiceOptions): Service {
  const cli = fileURLToPath(new URL('../../cli/main.js', import.meta.url))
  return connectService([process.execPath, cli, 'serve', '--data', dataFolder], onEvent)
}
