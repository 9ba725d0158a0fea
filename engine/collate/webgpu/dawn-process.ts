import { BatchscopeError, messageOf } from '../../errors/errors.js'
import { localRank, ranksOnMachine } from '../../runtime/machine/local-ranks.js'
import { adapterForRank } from './choose-adapter.js'
import type { HostMessage, HostRequest } from './host.js'
import { serve } from './serve.js'

const RING_FD = 0

function report(message: HostMessage): void {
  process.send?.(message, undefined, undefined, () => undefined)
}

function explain(error: unknown): string {
  if ((error as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND') {
    return (
      'collate.device "webgpu" needs the webgpu package, which is not installed beside the engine.\n' +
      'Run "npm install webgpu" where Batchscope is installed, or set collate.device to "cpu".'
    )
  }
  return `The webgpu package cannot be loaded: ${messageOf(error).split('\n')[0]}\nInstall it again, or set collate.device to "cpu".`
}

// Dawn can hang or crash in an orderly exit, and there is nothing here to save.
const endAtOnce = (): void => void process.kill(process.pid, 'SIGKILL')
process.on('disconnect', endAtOnce)
if (!process.connected) endAtOnce()
// Ctrl-C reaches the whole process group, and it is for the parent to decide what that means.
process.on('SIGINT', () => undefined)

try {
  const { create, globals } = await import('webgpu')
  // Dawn lists its adapters only when it is asked for one that it lacks.
  const listing =
    ranksOnMachine() > 1
      ? await create(['adapter=?'])
          .requestAdapter()
          .then(() => '', messageOf)
      : ''
  const name = adapterForRank(listing, localRank() ?? 0)
  const gpu = create(name === undefined ? [] : [`adapter=${name}`])
  // Dawn shuts down once nothing refers to `gpu`.
  Object.assign(globalThis, globals, { gpu })
  const noAdapterFix = 'Install a graphics driver with Vulkan, Metal or Direct3D 12, or set collate.device to "cpu".'
  const answer = serve({ gpu, ringFd: RING_FD, noAdapterFix, report })
  process.on('message', (request) => answer(request as HostRequest))
} catch (error) {
  const refusal = error instanceof BatchscopeError ? error : new BatchscopeError('GPU_UNAVAILABLE', explain(error))
  report({ kind: 'ended', error: refusal.toJSON() })
}
