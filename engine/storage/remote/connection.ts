import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { getProxyForUrl } from 'proxy-from-env'

/* Node's own client. undici takes half as much CPU time again for a photo, and 200 ms to load in each thread. */

const SILENCE_MS = 20_000
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/
const KEEP_ALIVE = { keepAlive: true, maxFreeSockets: 1024 }

/** By origin. */
const agents = new Map<string, Promise<http.Agent>>()

async function agentFor({ protocol, hostname, origin }: URL): Promise<http.Agent> {
  const proxy = LOOPBACK.test(hostname) ? '' : getProxyForUrl(origin)
  if (!proxy) return new (protocol === 'https:' ? https : http).Agent(KEEP_ALIVE)
  if (protocol === 'https:') return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, KEEP_ALIVE)
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, KEEP_ALIVE)
}

/** Resolves once the answer's headers have come. */
export async function send(url: URL, method: string, headers: http.OutgoingHttpHeaders): Promise<IncomingMessage> {
  const agent = await (agents.get(url.origin) ?? agents.set(url.origin, agentFor(url)).get(url.origin)!)
  const { protocol, hostname, port, pathname, search } = url
  const options = {
    agent,
    method,
    headers,
    protocol,
    host: hostname.replace(/^\[|\]$/g, ''),
    port,
    path: pathname + search,
    timeout: SILENCE_MS,
  }
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined
    const request = (protocol === 'https:' ? https : http).request(options, (answer) => resolve((response = answer)))
    request.on('timeout', () => (response ?? request).destroy(Object.assign(new Error(), { code: 'ETIMEDOUT' })))
    request.on('error', (error: NodeJS.ErrnoException) => {
      // A server may close an idle connection just as it is used again.
      if (!response && request.reusedSocket && error.code === 'ECONNRESET') resolve(send(url, method, headers))
      else reject(error)
    })
    request.end()
  })
}

/** Gives `take` each chunk. Fails if that does, or if the connection ends before the length that was announced. */
export function readBody(body: IncomingMessage, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    if (body.destroyed) return reject(body.errored ?? new Error())
    body.on('end', resolve).on('error', reject)
    body.on('data', (chunk: Buffer) => {
      try {
        take(chunk)
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)))
        body.destroy()
      }
    })
  })
}
