import { onTestFinished } from 'vitest'
import { parseConfig } from '../../config/parse.js'
import type { Config } from '../../config/schema.js'
import { scratchFolder } from '../../testing/environment.js'
import type { Service } from '../contract.js'
import type { ServiceEvent } from '../events.js'
import { openService, type ServiceOptions } from '../service.js'
import { spawnService } from '../transport/client.js'

export const TRANSPORTS: Record<string, (options: ServiceOptions) => Service | Promise<Service>> = {
  'in process': openService,
  'over standard streams': spawnService,
}

export const FIRST_BATCH = { epoch: 0, batch: 0, rank: 0, worldSize: 1 }

/** A service, driven as the app drives it, that closes with the test. Modules are allowed when `consents` says so. */
export async function startClient({
  start = TRANSPORTS['in process'],
  dataFolder = scratchFolder(),
  consents = (): boolean => true,
} = {}) {
  const events: ServiceEvent[] = []
  const service = await start({
    dataFolder,
    onEvent(event) {
      events.push(event)
      if (event.kind === 'consent')
        void call('workspace.answerConsent', { question: event.question, allowed: consents() })
    },
  })
  onTestFinished(() => service.close())
  const { call } = service
  const state = () => call('workspace.state')
  const nextEdit = async () => {
    const { sessionId, lastEdit } = await state()
    return { sessionId, edit: lastEdit + 1 }
  }
  return {
    ...service,
    dataFolder,
    events,
    state,
    open: (path: string) => call('workspace.open', path).then(state),
    async edit(change: (config: Config) => unknown) {
      await call('workspace.setConfig', { ...(await nextEdit()), config: parseConfig(change((await state()).config!)) })
      return state()
    },
    view: async (split: string) => call('workspace.viewSplit', { ...(await nextEdit()), split }),
    firstBatch: async () => (await call('batches.show', { position: FIRST_BATCH, side: 64, first: 0, count: 64 }))!,
  }
}
