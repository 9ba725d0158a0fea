import { createHash } from 'node:crypto'
import { createServer, type Socket } from 'node:net'
import { listenOnLoopback } from '../engine/storage/testing/loopback.js'

type Answer = [status: string, headers: string, body: Buffer | string]

/**
 * The bucket `bucket` on loopback, for any client, with no check of signatures. It shares the cores of those that it
 * serves, so it does little: node:http would take three times the CPU time.
 */
export class BucketServer {
  origin = ''
  private readonly objects = new Map<string, { bytes: Buffer; etag: string }>()
  private readonly sockets = new Set<Socket>()
  private readonly server = createServer({ noDelay: true }, (socket) => this.serve(socket))

  constructor(private readonly latencyMs: number) {}

  async start(): Promise<this> {
    this.origin = await listenOnLoopback(this.server)
    return this
  }

  put(files: Record<string, Buffer>, folder: string): void {
    for (const [key, bytes] of Object.entries(files))
      this.objects.set(folder + key, { bytes, etag: createHash('md5').update(bytes).digest('hex') })
  }

  close(): void {
    this.server.close()
    for (const socket of this.sockets) socket.destroy()
  }

  private serve(socket: Socket): void {
    let request = ''
    this.sockets.add(socket)
    socket.on('error', () => undefined).on('close', () => this.sockets.delete(socket))
    socket.on('data', (bytes: Buffer) => {
      if (!(request += bytes.toString('latin1')).endsWith('\r\n\r\n')) return
      setTimeout(this.reply, this.latencyMs, socket, request)
      request = ''
    })
  }

  private readonly reply = (socket: Socket, request: string): void => {
    const [method, target] = request.split(' ', 2)
    const [status, headers, body] = target.startsWith('/bucket?') ? this.list(target) : this.get(target, request)
    socket.cork()
    socket.write(`HTTP/1.1 ${status}\r\n${headers}content-length: ${body.length}\r\n\r\n`)
    if (method !== 'HEAD') socket.write(body)
    socket.uncork()
  }

  private get(target: string, request: string): Answer {
    const object = this.objects.get(decodeURIComponent(target.slice('/bucket/'.length)))
    if (!object) return ['404 Not Found', '', '']
    const [range, etag] = [/\nrange: bytes=(\d+)-(\d+)/i.exec(request), `etag: "${object.etag}"\r\n`]
    if (!range) return ['200 OK', etag, object.bytes]
    const part = object.bytes.subarray(Number(range[1]), Number(range[2]) + 1)
    const span = `${range[1]}-${Number(range[1]) + part.length - 1}/${object.bytes.length}`
    return ['206 Partial Content', `${etag}content-range: bytes ${span}\r\n`, part]
  }

  /** In pages of a thousand, as S3 gives them. */
  private list(target: string): Answer {
    const query = new URL(target, this.origin).searchParams
    const prefix = query.get('prefix')!
    const keys = [...this.objects.keys()].filter((key) => key.startsWith(prefix))
    const names = [...new Set(keys.map((key) => key.slice(0, key.indexOf('/', prefix.length) + 1 || undefined)))].sort()
    const from = Number(query.get('continuation-token'))
    const to = from + Number(query.get('max-keys') ?? 1000)
    const entries = names.slice(from, to).map((name) => {
      const [key, object] = [encodeURIComponent(name), this.objects.get(name)]
      return object
        ? `<Contents><Key>${key}</Key><ETag>&quot;${object.etag}&quot;</ETag><Size>${object.bytes.length}</Size></Contents>`
        : `<CommonPrefixes><Prefix>${key}</Prefix></CommonPrefixes>`
    })
    const next =
      to < names.length ? `<IsTruncated>true</IsTruncated><NextContinuationToken>${to}</NextContinuationToken>` : ''
    return [
      '200 OK',
      '',
      `<ListBucketResult>${next}${entries.join('')}<EncodingType>url</EncodingType></ListBucketResult>`,
    ]
  }
}
