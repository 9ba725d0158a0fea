import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { cliPath, runCli, scratchFolder } from '../../testing/environment.js'
import { startClient } from '../testing/client.js'
import { connectService, spawnService } from './client.js'
import { messagesIn, toFrame, type Response } from './frames.js'
import { compressPictures, expandPictures } from './pictures.js'

it('reads the same messages, and the text between them, wherever the stream is cut', async () => {
  const update = fc.oneof(fc.string(), fc.double(), fc.bigInt(), fc.float32Array(), fc.int16Array())
  const chatter = fc.string({ unit: fc.constantFrom('B', 'SC', '\n', 'é', '\0\n') })
  const cuts = fc.infiniteStream(fc.integer({ min: 1, max: 70 }))
  const property = fc.asyncProperty(fc.array(update), chatter, cuts, async (updates, printed, sizes) => {
    const sent = updates.map((value, id) => ({ kind: 'update' as const, id, update: value }))
    const bytes = Buffer.concat(sent.flatMap((message) => [Buffer.from(printed), toFrame(message)]))
    const chunks = []
    for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += sizes.next().value)))
    const received = []
    const between: Buffer[] = []
    for await (const message of messagesIn(Readable.from(chunks), (part) => between.push(part))) received.push(message)
    expect(received).toEqual(sent)
    expect(Buffer.concat(between).toString()).toBe(printed.repeat(sent.length))
  })
  await fc.assert(property, { seed: 1 })
})

it('refuses a message that text was printed into', async () => {
  const frame = toFrame({ kind: 'update', id: 1, update: new Uint8Array(99) })
  const stream = Readable.from([frame.subarray(0, -9), Buffer.from('You have mail'), frame.subarray(-9)])
  await expect(messagesIn(stream, () => undefined).next()).rejects.toThrow('no message')
})

describe('pictures', () => {
  const result = (pixels: Uint8Array, channels: number) => [
    { cells: [{ preview: { kind: 'image', raster: { channels, pixels } } }], fields: [{ kind: 'image' }] },
  ]

  it('arrive as they were', async () => {
    const property = fc.asyncProperty(fc.uint8Array(), fc.constantFrom(1, 3), async (pixels, channels) => {
      expect(await expandPictures(await compressPictures(result(pixels, channels)))).toEqual(result(pixels, channels))
    })
    await fc.assert(property, { seed: 1 })
  })

  it('travel smaller', async () => {
    const gradient = Uint8Array.from({ length: 30_000 }, (_, at) => at / 7 + 40 * (at % 3))
    const reply = { result: await compressPictures(result(gradient, 3)) }
    expect(toFrame({ kind: 'reply', id: 1, reply }).length).toBeLessThan(gradient.length / 4)
  })
})

describe('batchscope serve', () => {
  const serve = (input: string | Buffer) => runCli(['serve', '--data', scratchFolder()], { input })

  /** A client with a table open, whose column goes through a module that runs `code` for each sample. */
  async function withModule(code: string) {
    const source = `import fs from 'node:fs'\nexport default (value) => { ${code}; return value }`
    const folder = scratchFolder({ 'op.mjs': source, 'a.csv': 'x\n1\n' })
    const client = await startClient({ start: spawnService })
    await client.open(path.join(folder, 'a.csv'))
    await client.edit((config) => ({
      ...config,
      transforms: { x: [{ op: 'module', path: path.join(folder, 'op.mjs') }] },
    }))
    return client
  }

  it('ends when its input closes, even within a message', () => {
    const frame = toFrame({ kind: 'call', id: 1, name: 'workspace.state', input: undefined })
    expect(serve(frame.subarray(0, 12))).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^batchscope-service \S+\n$/),
      stderr: '',
    })
  })

  it('ends when a client on another machine falls silent', async () => {
    const fastClock = 'const set = setTimeout; globalThis.setTimeout = (act, ms) => set(act, ms === 30_000 ? 1 : ms)'
    const args = ['--import', `data:text/javascript,${encodeURIComponent(fastClock)}`, cliPath, 'serve', '--remote']
    const relay = spawn(process.execPath, [...args, '--data', scratchFolder()])
    // The service's own process holds this pipe too.
    expect(await Promise.all([once(relay, 'exit'), text(relay.stderr)])).toEqual([[1, null], ''])
  })

  it('refuses text', () => {
    expect(serve('hello\n')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"hello\\n", which is no message'),
    })
  })

  it('is not disturbed by a module that prints', async () => {
    const client = await withModule(`console.log('A module prints this,'); fs.writeSync(1, 'and this.\\n')`)
    expect((await client.firstBatch()).size).toBe(1)
    expect((await client.state()).status.phase).toBe('ready')
  })

  it('fails open calls and the dataset when its process dies, and starts another to reload', async () => {
    const mark = JSON.stringify(path.join(scratchFolder(), 'killed'))
    const client = await withModule(
      `if (!fs.existsSync(${mark})) { fs.writeFileSync(${mark}, ''); process.kill(process.pid, 'SIGKILL') }`,
    )
    // A read waits for the saves before it.
    await client.call('tune.runs')
    const lost = { code: 'WORKER_FAILED', message: expect.stringContaining("The engine's process") }
    await expect(client.firstBatch()).rejects.toMatchObject(lost)
    expect(existsSync(JSON.parse(mark))).toBe(true)
    expect(client.events.at(-1)).toMatchObject({ state: { name: 'a.csv', status: { phase: 'failed', error: lost } } })

    await client.call('workspace.reload')
    expect((await client.state()).config?.transforms.x).toHaveLength(1)
    expect((await client.firstBatch()).size).toBe(1)
  })

  const sending = (message: unknown) => {
    const code = 'process.stdout.write(process.argv[1], "hex"); process.stdin.resume()'
    return [process.execPath, '-e', code, toFrame(message as Response).toString('hex')]
  }

  it.each([
    ['does not exist', [path.join(scratchFolder(), 'absent')], 'did not start'],
    [
      'sends an event that only the app may',
      sending({ kind: 'event', event: { kind: 'command', command: 'save' } }),
      'no message',
    ],
  ])('names the cause when its command %s', async (_name, command, cause) => {
    await expect(connectService(command, () => undefined).call('workspace.state')).rejects.toThrow(cause)
  })
})
