import { BatchscopeError } from '../../errors/errors.js'
import type { UntypedCaller } from '../calls/call.js'
import { remoteCaller } from '../calls/remote.js'
import type { WorkspaceState } from '../calls/workspace.js'
import { CLI } from '../cli-path.js'
import type { Service } from '../contract.js'
import { closedError, type ServiceOptions } from '../service.js'
import { ServiceChild, type Ending } from './child.js'
import { expandPictures } from './pictures.js'

function explain({ how }: Ending): BatchscopeError {
  const advice = 'Try again. If memory ran out, lower prefetch, batchSize or cacheBytes.'
  return new BatchscopeError('WORKER_FAILED', `The engine's process ${how}.\n${advice}`)
}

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
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' }
    const started = new ServiceChild({ command, env, printsHere: true, explain }, (message) => {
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
  return connectService([process.execPath, CLI, 'serve', '--data', dataFolder], onEvent)
}
