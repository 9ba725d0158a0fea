import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import { setTimeout as delay } from 'node:timers/promises'
import { BatchscopeError } from '../../errors/errors.js'
import { plural } from '../../errors/wording.js'
import { readBody, send } from './connection.js'
import { describeRefusal, remoteError, type Refusal, type Target } from './service.js'
import { DEFAULT_RETRIES, noteServed, noteThrottled, patience, traffic } from './traffic.js'

/** Shorter than a worker's default time for a sample, so that the error names the network. */
const GIVE_UP_MS = 60_000
/** The Hub counts requests in windows of five minutes. */
const LONGEST_PAUSE_MS = 330_000
const MOST_HOPS = 10
const MOST_RECOVERIES = 3
const MOST_TEXT_BYTES = 2 ** 28
const REDIRECTS = [301, 302, 303, 307, 308]
const PASSING = [408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]

/** By origin: when the server said that it will take requests again. */
const pausedUntil = new Map<string, number>()

export interface Answer {
  status: number
  headers: IncomingHttpHeaders
  /** The headers of each redirect, and then its own. */
  hops: IncomingHttpHeaders[]
  url: URL
  body: IncomingMessage
}

export interface Question {
  method?: 'GET' | 'HEAD'
  /** Called for each attempt, so that one can go on where the last was cut. */
  range?: () => [start: number, end: number]
  /** Where an earlier request was sent on to. It is tried first, and may have expired. */
  shortcut?: URL
  /** The server has not answered yet, so an address that leads nowhere is more likely a mistake than an outage. */
  isFirst?: boolean
}

/** A failure that may pass. Its message is a cause, and holds nothing of the request. */
export class Setback extends Error {
  constructor(
    cause: string,
    readonly refusal?: Refusal,
  ) {
    super(cause)
  }
}

export async function textOf(body: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  await readBody(body, (chunk) => {
    if ((size += chunk.length) > MOST_TEXT_BYTES) throw new Setback('the answer does not end')
    chunks.push(chunk)
  })
  return Buffer.concat(chunks).toString()
}

async function follow(target: Target, start: URL, { method = 'GET', range }: Question): Promise<Answer> {
  const hops: IncomingHttpHeaders[] = []
  const [from, to] = range?.() ?? []
  for (let url = start; ;) {
    const pauseMs = (pausedUntil.get(url.origin) ?? 0) - Date.now()
    if (pauseMs > 0) await delay(pauseMs)
    const sent: Record<string, string> = { 'user-agent': 'batchscope', 'accept-encoding': 'identity' }
    Object.assign(sent, await target.credentials(url, method))
    if (to !== undefined) sent.range = `bytes=${from}-${to - 1}`
    const body = await send(url, method, sent)
    const { statusCode: status = 0, headers } = body
    hops.push(headers)
    const { location } = headers
    if (!REDIRECTS.includes(status) || typeof location !== 'string') return { status, headers, hops, url, body }
    await textOf(body)
    const next = URL.parse(location, url.href)
    if (!next || !/^https?:$/.test(next.protocol) || hops.length > MOST_HOPS)
      throw remoteError(target.location, "the server's redirects lead nowhere", 'Check the address.')
    url = next
  }
}

/** From `Retry-After`, in seconds or as a date, or from the Hub's `RateLimit`. */
function pauseOf({ status, headers }: Refusal): number {
  const limited = status === 429 ? /\b(?:t|reset)=(\d+)/.exec(String(headers.ratelimit))?.[1] : undefined
  const asked = headers['retry-after'] ?? limited ?? '0'
  return (/^[\d.]+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now()) || 0
}

const isThrottling = ({ refusal }: Setback): boolean => refusal?.status === 429 || refusal?.status === 503

async function attempt<T>(
  target: Target,
  question: Question,
  use: (answer: Answer) => Promise<T>,
): Promise<T | undefined> {
  for (let recoveries = 0; ; recoveries++) {
    const { shortcut } = question
    question.shortcut = undefined
    const startedAt = performance.now()
    const answer = await follow(target, shortcut ?? target.url(), question)
    const { status, headers, body } = answer
    const answeredAt = performance.now()
    try {
      if (status === 200 || status === 206 || status === 416) {
        const result = await use(answer)
        if (question.method === 'HEAD') await textOf(body)
        noteServed()
        traffic.latencyMs += answeredAt - startedAt
        return result
      }
      const text = await textOf(body)
      const code = /^[\w.]{1,64}$/.exec(/<Code>([^<]*)</.exec(text)?.[1] ?? String(headers['x-error-code'] ?? ''))?.[0]
      const refusal = { status, code, headers, text }
      if (PASSING.includes(status) || code === 'RequestTimeout') {
        const pauseMs = pauseOf(refusal)
        if (pauseMs > LONGEST_PAUSE_MS) {
          const cause = `${describeRefusal(refusal)}, and asks for a pause of ${Math.round(pauseMs / 60_000)} minutes`
          throw remoteError(target.location, cause, 'Run again after that.')
        }
        if (pauseMs > 0) pausedUntil.set(answer.url.origin, Date.now() + pauseMs)
        throw new Setback(describeRefusal(refusal), refusal)
      }
      if (shortcut || (recoveries < MOST_RECOVERIES && target.recover?.(refusal))) continue
      const error = target.explain(refusal)
      if (error) throw error
      return undefined
    } finally {
      traffic.busyMs += performance.now() - startedAt
      if (!body.readableEnded) body.destroy()
    }
  }
}

/** Keeps only the code of a library's error, whose message may quote the request. */
function asSetback(error: unknown, { location }: Target): unknown {
  if (error instanceof BatchscopeError || error instanceof Setback) return error
  const { code, name } = error as NodeJS.ErrnoException
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_(TLS|SSL)_(?!.*(RECORD_MAC|ALERT))/.test(code ?? '')) {
    const fix = 'Check the address. For a private authority, set NODE_EXTRA_CA_CERTS to its certificate file.'
    return remoteError(location, `no trusted connection could be made (${code})`, fix)
  }
  return new Setback(`the connection failed (${code ?? name})`)
}

/**
 * Makes a request, and gives `use` the answer. Both are tried again after a failure that may pass, so `use` must keep
 * nothing of an answer that it has not checked. Undefined means that there is no such object.
 */
export function request<T>(
  target: Target,
  question: Question,
  use: (answer: Answer) => Promise<T>,
): Promise<T | undefined> {
  const first = attempt(target, question, use)
  return first.catch(() =>
    persist(target, question, (number) => (number === 1 ? first : attempt(target, question, use))),
  )
}

/** Apart from the first attempt, which nearly always succeeds and should cost little. */
async function persist<T>(target: Target, question: Question, attemptOf: (number: number) => Promise<T>): Promise<T> {
  const { default: pRetry } = await import('p-retry')
  const retries = Number(/^\d+$/.exec(process.env.BATCHSCOPE_RETRIES ?? '')?.[0] ?? patience.retries)
  let [failures, attempts, served, failingSince] = [0, 0, traffic.requests, Infinity]
  let reached = question.range?.()[0]
  const mayPass = (error: Error): boolean => {
    if (!(error instanceof Setback)) return false
    if (isThrottling(error)) noteThrottled()
    // A server that serves the others, or more of this answer each time, is slow and not down.
    const advanced =
      question.range?.()[0] !== reached || (isThrottling(error) && traffic.requests > served && attempts < 4 * retries)
    ;[reached, served] = [question.range?.()[0], traffic.requests]
    if (advanced) [failures, failingSince] = [0, Infinity]
    if (!isThrottling(error)) failingSince = Math.min(failingSince, performance.now())
    const isNowhere = question.isFirst && /ENOTFOUND|ECONNREFUSED/.test(error.message)
    traffic.retries++
    return (
      failures++ < (isNowhere ? Math.min(2, retries) : retries) &&
      performance.now() - failingSince < GIVE_UP_MS * Math.max(1, retries / DEFAULT_RETRIES)
    )
  }
  const once = (): Promise<T> =>
    attemptOf(++attempts).catch((error: unknown) => {
      throw asSetback(error, target)
    })
  try {
    const pace = { minTimeout: 50, maxTimeout: 10_000, randomize: true }
    return await pRetry(once, { ...pace, retries: Infinity, shouldRetry: ({ error }) => mayPass(error) })
  } catch (error) {
    if (!(error instanceof Setback)) throw error
    const fix = isThrottling(error)
      ? 'The server is busy or limits its clients. Lower "requests", or raise BATCHSCOPE_RETRIES.'
      : 'Check the network and the server, and run again. BATCHSCOPE_RETRIES sets how long to keep trying.'
    throw remoteError(target.location, `${error.message}, after ${plural(attempts, 'attempt')}`, fix)
  }
}
