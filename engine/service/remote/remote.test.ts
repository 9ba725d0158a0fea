import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
import type { ImagePreview } from '../../inspect/preview/preview-types.js'
import { encodePng } from '../../media/testing/png.js'
import { cliPath, runCli, scratchFolder } from '../../testing/environment.js'
import { parseAddress } from '../calls/address.js'
import { startClient } from '../testing/client.js'
import { hasSshd, PASSPHRASE, startSshServer, type SshServer } from '../testing/ssh-server.js'
import { HEARTBEAT_MS, SILENCE_MS } from '../transport/standard-streams.js'
import type { Prompt } from './askpass.js'
import { KnownMachines } from './known-machines.js'
import { RemoteService } from './remote-service.js'
import { saveExportHere, saveFileHere } from './save-here.js'

const TABLE = { 'a.csv': 'x,label\n1,a\n2,b\n3,a\n' }
const until = (check: () => unknown) => vi.waitFor(check, { timeout: 120_000 })

describe.runIf(hasSshd || process.env.BATCHSCOPE_NO_SKIP)('an engine through ssh', () => {
  let server: SshServer

  beforeAll(async () => {
    server = await startSshServer(scratchFolder(), cliPath)
    server.install('.local/bin/batchscope')
    writeFileSync(path.join(server.home, '.bashrc'), 'echo Welcome; echo Quota exceeded >&2; printf "no newline"')
    vi.stubEnv('BATCHSCOPE_SSH', server.ssh)
  })
  afterEach(() => {
    server.link.isUp = true
    vi.useRealTimers()
  })
  afterAll(async () => {
    await until(() => expect(server.engines()).toEqual([]))
    server.close()
  })

  async function connect(
    host = 'server',
    { engine = '', answers = [] as string[], dataFolder = scratchFolder() } = {},
  ) {
    const prompts: Prompt[] = []
    let remote!: RemoteService
    const client = await startClient({
      dataFolder,
      async start({ onEvent }) {
        const known = new KnownMachines(dataFolder, () => undefined)
        const ask = (prompt: Prompt) => Promise.resolve(answers[prompts.push(prompt) - 1])
        const options = { address: parseAddress(host), engine: engine || undefined, ask, known, onEvent, onLink() {} }
        remote = await RemoteService.connect(options, new AbortController().signal)
        return { call: remote.call, close: () => remote.close() }
      },
    })
    return { ...client, remote, prompts }
  }

  it('sends thumbnails small and all else exactly, lists folders, and saves on this side', async () => {
    const pixels = Uint8Array.from({ length: 3 * 96 * 96 }, (_, at) => 40 * (at % 3) + at / 300 + ((at * at) % 13))
    const raster = { width: 96, height: 96, channels: 3 as const, pixels }
    const folder = scratchFolder({ 'cats/0.png': encodePng(raster), 'dogs/0.png': encodePng(raster), '.x': '', b: '' })
    const client = await connect()
    await client.open(`${folder}/*/*.png`)
    const pictureAt = async (side: number) => {
      const [{ values }] = await client.call('browse.previews', {
        split: 'train',
        positions: [0],
        fields: ['image'],
        side,
      })
      return (values[0] as ImagePreview).raster
    }
    expect(await pictureAt(2048)).toEqual(raster)
    const before = server.link.bytesDown
    const thumbnail = await pictureAt(96)
    expect(server.link.bytesDown - before).toBeLessThan(pixels.length / 8)
    expect(Math.max(...pixels.map((level, at) => Math.abs(level - thumbnail.pixels[at])))).toBeLessThan(20)

    const names = async (typed: string) => (await client.call('machine.list', typed)).entries.map(({ name }) => name)
    expect(await names(`${folder}/`)).toEqual(['cats', 'dogs', 'b'])
    expect([await names(`${folder}/d`), await names(`${folder}/.`)]).toEqual([['dogs'], ['.x']])
    expect(await client.call('machine.list', '~/new/')).toMatchObject({ path: `${server.home}/new`, entries: [] })

    const here = scratchFolder()
    expect(await saveExportHere(client, 'python', here, {})).toBe(true)
    expect(JSON.parse(readFileSync(path.join(here, 'loader.json'), 'utf8')).dataset.path).toBe(`${folder}/*/*.png`)
    expect(await saveExportHere(client, 'python', here, {})).toBe(false)
    const plain = scratchFolder()
    expect(await saveExportHere(client, 'pytorch', plain, {})).toBe(true)
    expect(readdirSync(plain)).toEqual(['batchscope', 'contents.json', 'loader.json', 'loader.py', 'samples-0.json'])
    const position = { epoch: 0, batch: 0, rank: 0, worldSize: 1 }
    let draft = ''
    await saveFileHere(client, path.join(here, 'a.npz'), (file) =>
      client.call('batches.write', { position, file: (draft = file) }),
    )
    expect(readFileSync(path.join(here, 'a.npz'), 'latin1')).toContain('image.npy')
    expect(existsSync(path.dirname(draft))).toBe(false)

    await client.close()
    expect(readdirSync(client.dataFolder)).toEqual(['machines.json'])
    const there = path.join(server.home, '.config/Batchscope')
    expect(readdirSync(there, { recursive: true })).toContainEqual(
      expect.stringMatching(/^machines\/.+\/settings.json$/),
    )
  })

  it('takes up the session after a drop, with the edits that were made meanwhile', async () => {
    const client = await connect('inner')
    const { sessionId } = await client.open(scratchFolder(TABLE))
    await client.edit((config) => ({ ...config, batchSize: 2 }))
    const live = client.call('tune.live', (await client.call('tune.load')).goal)
    server.link.isUp = false
    server.cut()
    await expect(live).rejects.toMatchObject({ code: 'SSH_UNREACHABLE' })
    await until(() => expect(client.remote.link.error?.message).toContain('Cannot reach inner'))
    await until(() => expect(server.engines()).toEqual([]))

    client.events.length = 0
    const edited = client.edit((config) => ({ ...config, seed: 7 }))
    const batch = client.firstBatch()
    server.link.isUp = true
    expect(await edited).toMatchObject({ sessionId, lastEdit: 2, config: { batchSize: 2, seed: 7 } })
    expect((await batch).size).toBe(2)
    // A state with no config would end the undo history.
    for (const event of client.events) expect(event).toMatchObject({ state: { config: { batchSize: 2 } } })
  })

  it('keeps an edit that never arrived for the next run, and asks if its file has changed since', async () => {
    const folder = scratchFolder(TABLE)
    const file = path.join(folder, 'loader.json')
    const write = (seed: number) =>
      writeFileSync(file, JSON.stringify({ version: 1, dataset: { path: 'a.csv' }, seed }))
    write(1)
    const first = await connect()
    await first.open(file)
    server.link.isUp = false
    server.cut()
    await until(() => expect(first.remote.link.phase).toBe('reconnecting'))
    const lost = expect(first.edit((config) => ({ ...config, batchSize: 3 }))).rejects.toMatchObject({ code: 'CLOSED' })
    await until(async () => expect((await first.state()).config?.batchSize).toBe(3))
    await first.close()
    await lost

    write(2)
    server.link.isUp = true
    const { dataFolder, open } = await connect('server', first)
    expect(await open(file)).toMatchObject({ config: { batchSize: 3, seed: 1 }, offer: { config: { seed: 2 } } })
    expect(await new KnownMachines(dataFolder, () => undefined).list()).toEqual([{ name: 'server', unsent: [] }])
  })

  it('gives up a link that falls silent', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    const { remote } = await connect()
    server.link.isUp = false
    // No answer can come while the clock runs on.
    vi.advanceTimersByTime(SILENCE_MS + HEARTBEAT_MS)
    vi.useRealTimers()
    await until(() => expect(remote.link.phase).toBe('reconnecting'))
  })

  it('sends nothing to a login script that waits, and shows what it printed', async () => {
    const engine = path.join(scratchFolder(), 'batchscope')
    writeFileSync(engine, '#!/bin/sh\necho Accept the terms?; sleep 1; cat > "$0.input"\n', { mode: 0o755 })
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true, advanceTimeDelta: 1 })
    const refused = expect(connect('server', { engine })).rejects.toThrow(/did not answer[^]*Accept the terms/)
    while (!existsSync(`${engine}.input`)) await delay(20)
    vi.advanceTimersByTime(60_000)
    await refused
    expect(readFileSync(`${engine}.input`, 'utf8')).toBe('')
  })

  it('asks about an unknown host key, and refuses a changed one', async () => {
    const known = readFileSync(server.knownHosts, 'utf8')
    await expect(connect('stranger')).rejects.toMatchObject({ code: 'ABORTED' })
    await expect(connect('changed', { answers: ['yes'] })).rejects.toThrow('The host key of changed has changed')
    expect(readFileSync(server.knownHosts, 'utf8')).toBe(known)
  })

  it('asks again for a passphrase that is wrong', async () => {
    const { prompts } = await connect('locked', { answers: ['wrong', PASSPHRASE] })
    const prompt = { kind: 'secret', text: expect.stringContaining('Enter passphrase for key') }
    expect(prompts).toEqual([false, true].map((again) => ({ ...prompt, again })))
  })

  it.each([
    ['is missing', undefined, /server has no batchscope at .*\nInstall Batchscope \d.*--engine/],
    ['is of another version', 'echo batchscope-service 9.9.9; cat', /server has Batchscope 9.9.9, and this is \d/],
    ['is too old to serve', 'echo unknown option >&2; exit 2', /did not start, or is too old[^]*unknown option/],
  ])('says what to do about an engine that %s', async (_name, script, message) => {
    const engine = path.join(scratchFolder(), 'batchscope')
    if (script) writeFileSync(engine, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
    await expect(connect('server', { engine })).rejects.toThrow(message)
  })

  it('inspects as it would here, and remembers where the engine is', async () => {
    const folder = path.join(scratchFolder({ "it's $(touch x); %20/a.csv": TABLE['a.csv'] }), "it's $(touch x); %20")
    const env = { ...process.env, XDG_CONFIG_HOME: scratchFolder() }
    // The server's link runs in this process, which must not block.
    const inspect = (...args: string[]) =>
      new Promise((resolve) => {
        execFile(process.execPath, [cliPath, 'inspect', ...args], { env }, (error, stdout, stderr) =>
          resolve({ status: error?.code ?? 0, stdout, stderr }),
        )
      })
    rmSync(path.join(server.home, '.local'), { recursive: true })
    server.install('my env/batchscope')
    const host = `ssh://server:${server.port}`
    const { stdout } = runCli(['inspect', folder, '--json'])
    expect(await inspect(host + folder, '--json', '--engine', '~/my env/batchscope')).toEqual({
      status: 0,
      stdout,
      stderr: '',
    })
    expect(await inspect(host + encodeURI(folder), '--split', 'tran')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^On server:\d+:\n.*no split "tran"/),
    })
    expect(existsSync(path.join(server.home, 'x'))).toBe(false)
  })
})
