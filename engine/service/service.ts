import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { DeviceOpener } from '../collate/device.js'
import { BatchscopeError } from '../errors/errors.js'
import type { UntypedCaller } from './calls/call.js'
import type { ServiceContext } from './context.js'
import { calls, type Service } from './contract.js'
import { dispatcher } from './dispatch.js'
import type { ServiceEvent } from './events.js'
import { allHandlers } from './handlers/index.js'
import { flushStores, JsonStore, type StoreOpener } from './stores/json-store.js'
import { WatchedRuns } from './watch/watched-runs.js'
import { loaderOpener } from './workspace/loaders.js'
import { ModuleConsent } from './workspace/module-consent.js'
import { Preferences } from './workspace/preferences.js'
import { Workspace } from './workspace/workspace.js'

/** A user's module may never return. Past this, the threads' gates still make an exit safe. */
const PATIENCE_MS = 5_000

export interface ServiceOptions {
  /** Where settings, edited configs and runs are kept. */
  dataFolder: string
  /** This machine's name, where other machines may share that folder, as a cluster's share a home. */
  machine?: string
  onEvent: (event: ServiceEvent) => void
  /** Defaults to Dawn. */
  openDevice?: DeviceOpener
}

export function closedError(): BatchscopeError {
  return new BatchscopeError('CLOSED', 'Batchscope is closing.')
}

/** Starts the service in this process. */
export async function openService({ dataFolder, machine, onEvent, openDevice }: ServiceOptions): Promise<Service> {
  let closing: Promise<void> | undefined
  const notify: ServiceContext['notify'] = (notice) => onEvent({ kind: 'notice', notice })
  const ownFolder = machine ? path.join(dataFolder, 'machines', encodeURIComponent(machine)) : dataFolder
  const openStore: StoreOpener = (name, format) =>
    new JsonStore(path.join(format.ofMachine ? ownFolder : dataFolder, name), format, notify)
  const preferences = new Preferences(openStore, dataFolder)
  await preferences.load()
  const consent = new ModuleConsent(preferences, onEvent)
  const workspace = new Workspace(preferences, consent, (event) => {
    if (!closing) onEvent(event)
  })
  const cleanUps: Parameters<ServiceContext['onClose']>[0][] = [() => consent.dismiss(), () => workspace.close()]
  const context: ServiceContext = {
    workspace,
    consent,
    watched: new WatchedRuns(dataFolder),
    openStore,
    notify,
    openLoader: loaderOpener(consent, openDevice),
    onClose: (cleanUp) => void cleanUps.push(cleanUp),
  }
  const dispatch = dispatcher(calls, allHandlers(context))
  const running = new Map<AbortController, Promise<unknown>>()

  const call: UntypedCaller = (name, input, { signal, onProgress } = {}) => {
    if (closing) return Promise.reject(closedError())
    const own = new AbortController()
    const result = dispatch(name, input, { signal: AbortSignal.any([own.signal, signal ?? own.signal]), onProgress })
    running.set(own, result)
    return result.finally(() => running.delete(own))
  }

  async function finishWork(): Promise<void> {
    for (const controller of running.keys()) controller.abort()
    // A file that is being written is finished, not cancelled.
    const work = Promise.allSettled([...running.values(), ...cleanUps.map(async (cleanUp) => cleanUp())])
    const finished = new AbortController()
    await Promise.race([work, delay(PATIENCE_MS, undefined, finished)]).finally(() => finished.abort())
    await flushStores()
  }

  return { call: call as Service['call'], close: () => (closing ??= Promise.resolve().then(finishWork)) }
}
