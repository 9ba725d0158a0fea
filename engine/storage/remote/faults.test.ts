import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { failureOf } from '../../formats/testing/datasets.js'
import { scratchFolder } from '../../testing/environment.js'
import { listFiles } from '../listing/list.js'
import { resolveLocation } from '../location.js'
import { withoutSecrets } from '../secrets.js'
import { findFile, openBytes, readChunks, readWholeFile } from '../storage.js'
import { COMMIT, StandIn } from '../testing/server.js'
import { noise, standIn } from '../testing/stand-in.js'
import { withCatalog } from './backend.js'
import { bucketUrl } from './services/aws-settings.js'

const data = noise(1_500_000)
const addressesOf = ({ origin }: StandIn) => ['s3://bucket/a.bin', `${origin}/a.bin`, 'hf://datasets/owner/name/a.bin']

async function opened(url: string) {
  const address = withoutSecrets(url)
  const [file] = await withCatalog(address, () => findFile(resolveLocation(address)))
  return openBytes(file!)
}

async function all(url: string) {
  const chunks = []
  for await (const chunk of readChunks(await opened(url), 0, undefined, 200_000)) chunks.push(chunk)
  return Buffer.concat(chunks)
}

function cachedFiles() {
  const folder = path.join(process.env.BATCHSCOPE_CACHE!, 'downloads')
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  return names.map((name) => path.join(folder, name)).filter((file) => /\w{32}$/.test(file))
}

const refusing =
  (count: number, status: number, headers = {}, code = ''): StandIn['intercept'] =>
  (_, response) =>
    count-- > 0 && Boolean(response.writeHead(status, headers).end(code && `<Error><Code>${code}</Code></Error>`))

describe.each([{}, { ranges: false }, { validators: false }, { ranges: false, validators: false }])(
  'with a server of %o',
  (settings) => {
    it.each(['0', '700000', ''])('reads any range through cuts, with a cache of "%s" bytes', async (cap) => {
      const server = await standIn({ 'a.bin': data }, { ...settings, cuts: 1 })
      vi.stubEnv('BATCHSCOPE_MAX_CACHE', cap)
      const source = await opened(`${server.origin}/a.bin`)
      const ranges = fc.array(fc.tuple(fc.nat(data.length), fc.nat(600_000)), { maxLength: 4 })
      const property = fc.asyncProperty(ranges, async (wanted) => {
        const read = async ([offset, most]: number[]) => {
          const expected = data.subarray(offset, offset + most)
          expect(expected.equals(await source.read(offset, expected.length))).toBe(true)
        }
        await Promise.all(wanted.map(read))
      })
      await fc.assert(property, { seed: 19, numRuns: 3 })
      if (cap === '700000')
        expect(cachedFiles().reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThanOrEqual(700_000)
    })

    it('never mixes two versions, and reads the new one when it is opened again', async () => {
      const server = await standIn({}, settings)
      for (const url of 'validators' in settings ? [`${server.origin}/a.bin`] : addressesOf(server)) {
        server.put({ 'a.bin': data })
        const source = await opened(url)
        await source.read(0, 10)
        vi.stubEnv('BATCHSCOPE_CACHE', scratchFolder())
        const next = noise(data.length, 7)
        server.put({ 'a.bin': next })
        expect(await failureOf(Promise.resolve(source.read(1_000_000, 10)))).toMatch(/^SOURCE_CHANGED .*a.bin changed/)
        expect((await all(url)).equals(next)).toBe(true)
      }
    })
  },
)

it('asks for no data that an earlier opening fetched, unless the cache is damaged', async () => {
  const server = await standIn({ 'a.bin': data })
  for (const url of addressesOf(server)) await all(url)
  server.seen.length = 0
  for (const url of addressesOf(server)) await all(url)
  expect(server.bytesSent).toBe(0)
  expect((await opened('s3://bucket/a.bin')).read(200_000, 400_000)).not.toBeInstanceOf(Promise)
  cachedFiles().forEach((file, at) =>
    writeFileSync(file, at % 2 ? readFileSync(file).fill(7, 50, 60) : readFileSync(file).subarray(0, 8196 * (at % 3))),
  )
  for (const url of addressesOf(server)) expect((await all(url)).equals(data)).toBe(true)
})

it('tries again after throttling and outages, and then blames the network', async () => {
  const server = await standIn({ 'a.bin': 'text' })
  for (const [status, headers] of [
    [503, {}],
    [500, {}],
    [429, { ratelimit: '"api";r=0;t=0' }],
  ] as const) {
    server.intercept = refusing(2, status, headers)
    expect(String(await all(`${server.origin}/a.bin`))).toBe('text')
  }
  vi.stubEnv('BATCHSCOPE_RETRIES', '1')
  server.intercept = refusing(1, 429, { 'retry-after': '7200' })
  expect(await failureOf(all(`${server.origin}/a.bin`))).toMatch(/^MACHINE_FAULT .*pause of 120 minutes/)
  server.intercept = refusing(99, 503, {}, 'SlowDown')
  expect(await failureOf(all('s3://bucket/a.bin'))).toMatch(
    /^MACHINE_FAULT .*503 \(SlowDown\), after 2 attempts|^MACHINE_FAULT .*503, after 2/,
  )
  server.intercept = refusing(99, 403)
  expect(await failureOf(withCatalog(server.origin, () => readWholeFile(`${server.origin}/a.bin`)))).toMatch(
    /^MACHINE_FAULT .*403/,
  )
  server.intercept = ({ url }, response) =>
    Boolean(
      url === '/login'
        ? response.setHeader('content-type', 'text/html').end('Log in')
        : response.writeHead(302, { location: '/login' }).end(),
    )
  expect(await failureOf(withCatalog(server.origin, () => readWholeFile(`${server.origin}/a.jpg`)))).toMatch(
    /^MACHINE_FAULT .*such as a login/,
  )
  server.intercept = ({ socket }) => Boolean(socket.destroy())
  expect(await failureOf(all('hf://datasets/owner/name/a.bin'))).toMatch(/^MACHINE_FAULT .*connection failed/)
})

it('follows the Hub to its storage once, at one commit, and keeps the token from it', async () => {
  const storage = await new StandIn().start()
  onTestFinished(() => storage.close())
  storage.put({ 'a.bin': data })
  const server = await standIn({ 'a.bin': data }, { storage })
  const source = await opened('hf://datasets/owner/name@refs/convert/parquet/a.bin')
  for (const offset of [1_400_000, 0]) await source.read(offset, 1)
  const resolved = () => server.seen.filter(({ url }) => url.includes(`/resolve/${COMMIT}/`)).length
  expect([server.seen[0].url.includes('refs%2Fconvert%2Fparquet'), resolved()]).toEqual([true, 1])
  storage.intercept = refusing(1, 403)
  expect(data.equals(await source.read(0, data.length))).toBe(true)
  expect(resolved()).toBe(2)
  expect(new Set(server.seen.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer hf_dummy']))
  expect(storage.seen.filter(({ headers }) => headers.authorization)).toEqual([])
})

it('sends no login, signature or key on to another host', async () => {
  const other = await new StandIn().start()
  onTestFinished(() => other.close())
  other.put({ 'a.bin': 'text' })
  const server = await standIn()
  vi.stubEnv('AWS_SESSION_TOKEN', 'hunter2')
  server.intercept = ({ url }, response) =>
    url!.includes('a.bin') &&
    !url!.includes('list-type') &&
    Boolean(response.writeHead(307, { location: `${other.origin}/a.bin` }).end())
  expect(String(await all(`${server.origin.replace('//', '//me:hunter%32@')}/a.bin?sig=hunter2%2B`))).toBe('text')
  expect(server.seen[0]).toMatchObject({
    url: '/a.bin?sig=hunter2%2B',
    headers: { authorization: `Basic ${btoa('me:hunter2')}` },
  })
  expect(String(await all('s3://bucket/a.bin'))).toBe('text')
  expect(JSON.stringify(other.seen)).not.toMatch(/hunter|authorization|x-amz/i)
})

it("takes up the bucket's region, and keys that were renewed", async () => {
  const server = await standIn({ 'a.bin': data })
  const file = path.join(scratchFolder(), 'credentials')
  const save = (id: string) => writeFileSync(file, `[default]\naws_access_key_id=${id}\naws_secret_access_key=dummy\n`)
  save('old')
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', file)
  vi.stubEnv('AWS_ACCESS_KEY_ID', undefined)
  let valid = 'old'
  server.intercept = (request, response) => {
    const [, id, region] = /Credential=(\w+)\/\d+\/([\w-]+)/.exec(request.headers.authorization!)!
    if (region !== 'eu-west-3') return refusing(1, 301, { 'x-amz-bucket-region': 'eu-west-3' })!(request, response)
    return id !== valid && refusing(1, 400, {}, 'ExpiredToken')!(request, response)
  }
  const source = await opened('s3://bucket/a.bin')
  save((valid = 'new'))
  expect(data.subarray(0, 9).equals(await source.read(0, 9))).toBe(true)
  valid = 'none'
  expect(await failureOf(Promise.resolve(source.read(1_400_000, 9)))).toMatch(
    /^MACHINE_FAULT .*ExpiredToken.*\n.*have expired/,
  )
})

it('reads named objects where listing is forbidden, and says so for a folder', async () => {
  const server = await standIn({ 'd/s-0.tar': 'a', 'd/s-1.tar': 'b' })
  server.intercept = (request, response) =>
    !server.files.has(request.url!.slice('/bucket/'.length)) && refusing(1, 403, {}, 'AccessDenied')!(request, response)
  const list = async (url: string) => (await withCatalog(url, () => listFiles(url)))[0].keys
  expect((await list('s3://bucket/d/s-{0..1}.tar')).map((key) => path.basename(key))).toEqual(['s-0.tar', 's-1.tar'])
  for (const url of ['s3://bucket/d', 's3://bucket/d/*.tar'])
    expect(await failureOf(list(url))).toMatch(/AccessDenied.*\n.*s3:ListBucket/)
})

it('reads keys with slashes in a row as a disk would hold them, unless two become one', async () => {
  const keys = ['/d/x/0', 'd//x//1', 'd///2', 'd/x/3', 'e///f//g/4']
  const server = await standIn({ ...Object.fromEntries(keys.map((key) => [key, key])), 'd/y//': '' }, { pageSize: 2 })
  const contents = async (url: string) => {
    const [listing] = await withCatalog(url, () => listFiles(resolveLocation(url)))
    const read = async (key: string) =>
      `${key} ${Buffer.from(await readWholeFile(`${listing.root}/${key}`)).toString()}`
    return Promise.all(listing.keys.map(read))
  }
  expect(await contents('s3://bucket')).toEqual([
    'd/2 d///2',
    'd/x/0 /d/x/0',
    'd/x/1 d//x//1',
    'd/x/3 d/x/3',
    'e/f/g/4 e///f//g/4',
  ])
  for (const url of ['s3://bucket/e///f//g', 's3://bucket/e/f/g/4', 's3://bucket/e/f/g/*'])
    expect(await contents(url)).toEqual(['4 e///f//g/4'])
  expect(await failureOf(contents('s3://bucket/e/f/h/4'))).toMatch(/^PATH_NOT_FOUND/)
  server.put({ 'd/x//3': 'other' })
  expect(await failureOf(contents('s3://bucket/d'))).toMatch(/d\/x\/3.*differ only by slashes/)
})

it("knows Amazon's addresses", () => {
  expect(bucketUrl('data', { region: 'eu-west-3' })).toBe('https://data.s3.eu-west-3.amazonaws.com')
  expect(bucketUrl('a.b', { region: 'cn-north-1' })).toBe('https://s3.cn-north-1.amazonaws.com.cn/a.b')
})

describe('a file that an index page lists', () => {
  async function listed() {
    const server = await standIn({ 'photos/a.jpg': noise(100) })
    const folder = `${server.origin}/photos`
    await withCatalog(folder, () => listFiles(folder))
    return { server, file: `${folder}/a.jpg` }
  }

  it.each([{}, { etag: '"page"' }])('is not blamed for a page that comes in its place with %o', async (headers) => {
    const { server, file } = await listed()
    const page = '\n<!DOCTYPE html><title>Sign in</title>'
    server.intercept = (_, response) =>
      Boolean(
        response.writeHead(200, { ...headers, 'content-type': 'text/html', 'content-length': page.length }).end(page),
      )
    expect(await failureOf(readWholeFile(file))).toMatch(/^MACHINE_FAULT .*a web page in its place/)
    expect(await findFile(file)).toBeUndefined()
    server.intercept = undefined
    expect(noise(100).equals(await readWholeFile(file))).toBe(true)
  })

  it('stops the run once it is deleted', async () => {
    const { server, file } = await listed()
    server.files.clear()
    expect(await failureOf(readWholeFile(file))).toMatch(/^SOURCE_CHANGED .*a.jpg was moved or deleted/)
  })
})
