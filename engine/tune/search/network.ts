import { figure, plural } from '../../errors/wording.js'
import type { LoaderMetrics } from '../../loader/types.js'
import { DEFAULT_REQUESTS } from '../../storage/remote/traffic.js'
import { describeNetwork, explainNetwork, isNetworkBound, networkRates } from '../measure/network.js'
import type { Summary } from '../measure/types.js'
import { checkHasBatches } from '../run.js'
import { configWith, settingsOf, type Target } from '../target.js'
import { HEADROOM, neededRate } from './choice.js'
import { runFlatOut } from './flat-out.js'
import type { SearchSession } from './session.js'
import type { Goal, NetworkResult } from './types.js'

const MOST_REQUESTS = 512
/** A network's pace varies more than a processor's. */
const WORTHWHILE_GAIN = 1.15
/** The time for all of this, in windows, of which a search has at least 30. */
const WINDOWS = 14
const LOOK_EVERY_MS = 50

/** Where too few batches came for a trial, the workers' waiting still tells whether the network held them up. */
function unfinished([from, to]: (LoaderMetrics | undefined)[], goal: Goal, requests?: number): NetworkResult {
  const elapsedMs = from && to ? to.elapsedMs - from.elapsedMs : 0
  const network = from && to && networkRates(from, to, elapsedMs)
  if (network && isNetworkBound({ network })) {
    const mostRate = (1000 * (to.samples - from.samples + goal.batchSize)) / elapsedMs
    const { evidence, nextStep } = explainNetwork(network, requests)
    if (mostRate < HEADROOM * neededRate(goal)) return { trials: [], isLimit: true, reason: `${evidence} ${nextStep}` }
  }
  return { trials: [], isLimit: null, reason: 'The time budget was too short to measure the network.' }
}

/** Measures downloading, as a first epoch does, with more requests in flight for as long as that helps. */
export async function tuneNetwork(target: Target, session: SearchSession): Promise<NetworkResult | undefined> {
  if (!target.source.splits[target.split].catalogs) return undefined
  const { goal, windowMs, stop } = session
  const own = settingsOf(target)
  const workers = Math.min(goal.maxWorkers, Math.max(own.workers ?? 1, Math.min(8, Math.ceil(goal.cores))))
  const config = configWith(target, { workers, cache: 'none', collate: { ...own.collate, device: 'cpu' } })
  const loader = await session.prepare('Measuring the network', (signal) =>
    target.open(config, { signal, rank: 0, worldSize: 1, steadyPace: true, refetch: true }),
  )
  const signal = AbortSignal.any([
    stop,
    AbortSignal.timeout(Math.ceil(Math.max(WINDOWS * windowMs, session.budgetMs / 3))),
  ])
  const isShort = (summary: Summary): boolean =>
    isNetworkBound(summary) && summary.samplesPerSecond < HEADROOM * neededRate(goal)
  const trials: { requests: number; summary: Summary }[] = []
  let best: (typeof trials)[number] | undefined
  // From the first bytes on, since threads that are starting wait too.
  const looks: LoaderMetrics[] = []
  const looking = setInterval(() => {
    const now = loader.metrics()
    if (!signal.aborted && now.network?.bytes && now.startingWorkers === 0) looks[Math.min(1, looks.length)] = now
  }, LOOK_EVERY_MS)
  try {
    checkHasBatches(loader)
    for (
      let requests = own.requests ?? DEFAULT_REQUESTS;
      ;
      requests = Math.min(MOST_REQUESTS, Math.max(2 * requests, Math.min(4 * requests, DEFAULT_REQUESTS)))
    ) {
      session.report(`Trying ${plural(requests, 'request')} at once`)
      await loader.update({ requests })
      const { summary } = await runFlatOut(loader, { warmUpMs: windowMs, windowMs: 1.5 * windowMs, signal })
      trials.push({ requests, summary })
      if (best && summary.samplesPerSecond < WORTHWHILE_GAIN * best.summary.samplesPerSecond) break
      best = trials.at(-1)
      if (!isShort(summary) || requests >= MOST_REQUESTS) break
    }
  } catch (error) {
    if (!signal.aborted) throw error
  } finally {
    clearInterval(looking)
    await loader.close()
  }
  const rows = trials.map(({ requests, summary }) => ({
    requests,
    samplesPerSecond: summary.samplesPerSecond,
    ...summary.network!,
  }))
  if (!best) return unfinished(looks, goal, own.requests)
  const [first] = trials
  const gives = ({ requests, summary }: typeof first): string =>
    `${plural(requests, 'request')} at once ${requests === 1 ? 'gives' : 'give'} ${figure(summary.samplesPerSecond)} samples a second`
  const isLimit = isShort(best.summary)
  const raised = best !== first
  const reason = isLimit
    ? `The network is the limit for all that is not in the disk cache, such as a first epoch: ${gives(best)}${trials.at(-1) === best ? '' : ', and more do not help'}. ${describeNetwork(best.summary.network!)}`
    : raised
      ? `The network was the limit: ${gives(first)}, and ${gives(best)}.`
      : ''
  return { trials: rows, isLimit, reason, ...(raised && { requests: best.requests }) }
}
