import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import path from 'node:path'
import aws4 from 'aws4'
import { expect, it, onTestFinished, vi } from 'vitest'
import { failureOf, open, samplesOf, selfNamed } from '../../formats/testing/datasets.js'
import { python, scratchFolder } from '../../testing/environment.js'
import { StandIn } from '../testing/server.js'
import { standIn } from '../testing/stand-in.js'
import { escapePath } from './service.js'

/** conda-forge's minio-server puts it beside the Python. */
const minio = python && path.join(path.dirname(python), 'minio')
const keys = { accessKeyId: 'dummy-id', secretAccessKey: 'dummy-secret' }

async function startMinio() {
  const placeholder = await new StandIn().start()
  placeholder.close()
  const { origin } = placeholder
  const env = {
    HOME: scratchFolder(),
    MINIO_ROOT_USER: keys.accessKeyId,
    MINIO_ROOT_PASSWORD: keys.secretAccessKey,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
  }
  const child = spawn(minio, ['server', scratchFolder(), '--quiet', '--address', new URL(origin).host], {
    env,
    stdio: 'ignore',
  })
  onTestFinished(async () => void (child.kill('SIGKILL') && (await once(child, 'exit'))))
  const signed = (request: aws4.Request) => aws4.sign({ service: 's3', host: new URL(origin).host, ...request }, keys)
  const put = async (key: string, body = '') => {
    const { path: target, headers } = signed({ method: 'PUT', path: escapePath(`/${key}`), body })
    expect(
      (await fetch(origin + target!, { method: 'PUT', body, headers: headers as Record<string, string> })).status,
    ).toBe(200)
  }
  await vi.waitFor(() => put('bucket'), { timeout: 120_000, interval: 100 })
  return {
    origin,
    put,
    presign: (key: string) => origin + signed({ path: escapePath(`/${key}`), signQuery: true }).path!,
  }
}

it.skipIf(!existsSync(minio) && !process.env.BATCHSCOPE_NO_SKIP)(
  'reads a real S3 server, with odd keys, and through a signed URL',
  async () => {
    await standIn()
    const { origin, put, presign } = await startMinio()
    for (const name of ['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_S3']) vi.stubEnv(name, origin)
    const files = selfNamed(
      ...['a b+c', '100%25', 'é#?&=', "(it's)*!~", '日本;,@$<'].map((name) => `${name}/${name}.jpg`),
    )
    for (const [key, text] of Object.entries({ ...files, 'a b+c/': '' })) await put(`bucket/my data+/${key}`, text)
    await put('bucket/t a+b.csv', 'a,b\n1,x\n')
    expect(await samplesOf(await open('s3://bucket/my data+'))).toEqual(
      await samplesOf(await open(scratchFolder(files))),
    )
    for (const url of ['s3://bucket/t a+b.csv', presign('bucket/t a+b.csv')])
      expect(await samplesOf(await open(url))).toEqual([{ a: 1, b: 'x' }])
    expect(await failureOf(open('s3://other/data'))).toMatch(/NoSuchBucket.*\n.*AWS_ENDPOINT_URL/)
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'wrong')
    expect(await failureOf(open('s3://bucket/my data+'))).toMatch(
      /^MACHINE_FAULT .*SignatureDoesNotMatch.*\n.*AWS_ACCESS_KEY_ID/,
    )
    vi.stubEnv('AWS_ACCESS_KEY_ID', undefined)
    expect(await failureOf(open('s3://bucket/my data+'))).toMatch(/AccessDenied.*\nNo credentials were found/)
  },
)
