import { execFileSync, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import net from 'node:net'
import path from 'node:path'
import tls from 'node:tls'
import { expect, it, onTestFinished, vi } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { noise } from '../testing/stand-in.js'
import { readBody, send } from './connection.js'

async function listening(server: net.Server) {
  const sockets: net.Socket[] = []
  server.on('connection', (socket: net.Socket) => sockets.push(socket.on('error', () => undefined)))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
    vi.unstubAllEnvs()
    vi.restoreAllMocks()
  })
  return { port: (server.address() as net.AddressInfo).port }
}

async function get(url: string, headers = {}) {
  const body = await send(new URL(url), 'GET', headers)
  const chunks: Buffer[] = []
  await readBody(body, (chunk) => chunks.push(chunk))
  return Buffer.concat(chunks)
}

it.skipIf(spawnSync('openssl', ['version']).error && !process.env.BATCHSCOPE_NO_SKIP)(
  "checks certificates, also through a proxy, which keeps its login and sees nothing of a tunnel's",
  async () => {
    const file = path.join(scratchFolder(), 'pem')
    const flags = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=data.localhost'
    execFileSync('openssl', ['req', ...flags.split(' '), '-keyout', `${file}.key`, '-out', file], { stdio: 'ignore' })
    const [key, cert, data] = [readFileSync(`${file}.key`), readFileSync(file), noise(600_000)]
    const seen: unknown[] = []
    const note = ({ url, headers }: http.IncomingMessage) =>
      seen.push([url, headers['proxy-authorization'], headers.authorization])
    const secure = await listening(
      https.createServer({ key, cert }, (request, response) => void (note(request) && response.end(data))),
    )
    const relay = http.createServer((request, response) => void (note(request) && response.end('relayed')))
    relay.on('connect', (request: http.IncomingMessage, socket: net.Socket) => {
      note(request)
      if (request.url!.startsWith('denied')) return void socket.end('HTTP/1.1 407 No\r\nContent-Length: 2\r\n\r\nno')
      socket.write('HTTP/1.0 200 OK\r\n\r\n')
      socket.pipe(net.connect(secure.port, '127.0.0.1').on('error', () => undefined)).pipe(socket)
    })
    const proxy = `http://me:p%40ss@127.0.0.1:${(await listening(relay)).port}`
    for (const name of ['http_proxy', 'https_proxy'].flatMap((each) => [each, `npm_config_${each}`]))
      vi.stubEnv(name, proxy)
    for (const name of ['no_proxy', 'npm_config_no_proxy']) vi.stubEnv(name, 'none.localhost')
    await expect(get(`https://127.0.0.1:${secure.port}/`)).rejects.toThrow(/self.signed/)
    await expect(get('https://data.localhost/')).rejects.toThrow(/self.signed/)
    const { connect } = tls
    vi.spyOn(tls, 'connect').mockImplementation((options: unknown) => connect({ ...(options as object), ca: cert }))
    await expect(get('https://other.localhost/')).rejects.toThrow(/does not match/)
    await expect(get(`https://127.0.0.1:${secure.port}/`)).rejects.toThrow(/does not match/)
    expect((await send(new URL('https://denied.localhost/'), 'GET', {})).resume().statusCode).toBe(407)
    seen.length = 0
    for (const name of 'ab')
      expect((await get(`https://data.localhost/${name}`, { authorization: 'x' })).equals(data)).toBe(true)
    expect(String(await get('http://data.localhost/c?d'))).toBe('relayed')
    const login = `Basic ${btoa('me:p@ss')}`
    expect(seen).toEqual([
      ['data.localhost:443', login, undefined],
      ['/a', undefined, 'x'],
      ['/b', undefined, 'x'],
      ['http://data.localhost/c?d', login, undefined],
    ])
  },
)
