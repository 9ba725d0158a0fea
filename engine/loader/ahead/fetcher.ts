import type { MessagePort } from 'node:worker_threads'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { Extent } from '../../dataset/remote.js'
import { serialiseError, type SerialisedError } from '../../errors/errors.js'
import { extentsOf } from '../../storage/ahead.js'
import { fetchExtents, type Fetching } from '../../storage/remote/fetch-extents.js'
import { allowRequests, patience, traffic, type Traffic } from '../../storage/remote/traffic.js'

export interface FetcherSetup {
  description: DatasetDescription
  fields: string[]
  refetch?: boolean
}

export interface FetchOrder {
  id: number
  indices: Uint32Array
  requests: number
  /** Counts the passes over the data. What an earlier one fetched may have left the cache. */
  pass: number
}

/** Each order gets the first two, in this order. The last comes now and then while it lasts. */
export type FetchNews = { id: number } & (
  { startedBytes: number } | { isDone: true; error?: SerialisedError; traffic: Traffic } | { traffic: Traffic }
)

/** About five minutes. That outlasts a server's restart, and ends before torch's other ranks give up, after ten. */
const TRAINING_RETRIES = 40
/** On a slow link an order takes longer than a measurement does. */
const REPORT_EVERY_MS = 250

/** A thread of its own, which brings samples into the disk cache, so that no worker waits for a server. */
export default async function fetcher(
  inbox: MessagePort,
  send: (news: FetchNews) => void,
  setup: FetcherSetup,
): Promise<never> {
  patience.retries = TRAINING_RETRIES
  const reader = await openReader(setup.description)
  let pass = { number: -1, seen: new WeakSet<Extent>(), fetched: new Set<string>() }

  async function start(order: FetchOrder): Promise<Fetching> {
    allowRequests(order.requests)
    if (order.pass !== pass.number) pass = { number: order.pass, seen: new WeakSet(), fetched: new Set() }
    const extents = (await extentsOf(reader, order.indices, setup.fields)).filter((extent) => !pass.seen.has(extent))
    for (const extent of extents) pass.seen.add(extent)
    return fetchExtents(extents, setup.refetch ? pass.fetched : undefined)
  }

  // A reader takes one call at a time.
  let last: Promise<unknown> = Promise.resolve()
  inbox.on('message', (order: FetchOrder) => {
    const { id } = order
    const starting = last.then(() => start(order))
    last = starting
      .then(
        ({ bytes }) => bytes,
        () => 0,
      )
      .then((startedBytes) => send({ id, startedBytes }))
    const reports = setInterval(() => send({ id, traffic }), REPORT_EVERY_MS)
    const end = (error?: SerialisedError): void => {
      clearInterval(reports)
      send({ id, isDone: true, traffic, error })
    }
    Promise.all([starting.then(({ done }) => done), last]).then(
      () => end(),
      (error: unknown) => end(serialiseError(error)),
    )
  })
  return new Promise(() => undefined)
}
