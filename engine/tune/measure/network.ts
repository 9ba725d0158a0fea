import { figure, formatBytes, percent } from '../../errors/wording.js'
import type { LoaderMetrics } from '../../loader/types.js'
import { DEFAULT_REQUESTS } from '../../storage/remote/traffic.js'
import type { NetworkRates, Summary, Verdict } from './types.js'

/** Each epoch starts with a round trip, so a little waiting means nothing. */
const WAITING = 0.2

export function networkRates(
  { network: from }: LoaderMetrics,
  { network: to }: LoaderMetrics,
  elapsedMs: number,
): NetworkRates | undefined {
  if (!from || !to) return undefined
  const each = (key: keyof typeof to, whole = elapsedMs): number => (whole > 0 ? (to[key] - from[key]) / whole : 0)
  return {
    idleShare: Math.min(1, each('waitMs')),
    bytesPerSecond: 1000 * each('bytes'),
    requestsPerSecond: 1000 * each('requests'),
    latencyMs: each('latencyMs', to.requests - from.requests),
    inFlight: each('busyMs'),
    retries: each('retries', 1),
    throttled: each('throttled', 1),
  }
}

export function isNetworkBound({ network }: Pick<Summary, 'network'>): boolean {
  return network !== undefined && network.bytesPerSecond > 0 && network.idleShare > WAITING
}

export function describeNetwork({ bytesPerSecond, requestsPerSecond, latencyMs }: NetworkRates): string {
  const pace = `It gives ${formatBytes(Math.round(bytesPerSecond))} a second`
  if (requestsPerSecond === 0) return `${pace}.`
  return `${pace} in ${figure(requestsPerSecond)} requests, which each wait ${figure(latencyMs)} ms for an answer.`
}

export function explainNetwork(
  network: NetworkRates,
  requests = DEFAULT_REQUESTS,
): Pick<Verdict, 'evidence' | 'nextStep'> {
  const waitingAtOnce = (network.latencyMs * network.requestsPerSecond) / 1000
  let step = 'The link is full, so run nearer to the data, or store it smaller.'
  if (waitingAtOnce > network.inFlight / 2)
    step = `Raise requests to ${Math.min(1024, 4 * requests)}, or pack small files into shards.`
  if (network.throttled > 0)
    step = 'The server is limiting its clients, so pack small files into shards, which take fewer requests.'
  return {
    evidence: `The network is the limit: the workers wait for it ${percent(network.idleShare)} of the time. ${describeNetwork(network)}`,
    nextStep: `${step} Later epochs need no network if the data fits the disk cache (BATCHSCOPE_MAX_CACHE).`,
  }
}
