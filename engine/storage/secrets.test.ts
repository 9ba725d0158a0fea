import fc from 'fast-check'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { withoutSecrets, withSecrets } from './secrets.js'

beforeEach(() => void vi.stubEnv('BATCHSCOPE_URLS', ''))
afterEach(() => void vi.unstubAllEnvs())

it.each([
  ['https://me:pw@host.test/a.tar', 'https://***@host.test/a.tar'],
  ['s3://ID:se/cr+et@bucket/a', 's3://***@bucket/a'],
  [
    'https://host.test/a?X-Amz-Date=1&X-Amz-Signature=f&versionId=3',
    'https://host.test/a?X-Amz-Date=***&X-Amz-Signature=***&versionId=3',
  ],
  ['https://host.test/a?t=0123456789abcdefgh#part', 'https://host.test/a?t=***'],
])('masks %s', (url, masked) => expect(withoutSecrets(url)).toBe(masked))

it.each([
  'https://host.test:8/a@b.csv?download=true&n=2',
  'hf://datasets/a/b@v1/c?.tar',
  's3://bucket/a@b',
  '/data/a:b@c?key=1',
])('leaves %s alone', (location) => expect(withoutSecrets(location)).toBe(location))

it('keeps any secret out of the mask, and finds it again', () => {
  const property = fc.property(fc.string(), fc.boolean(), (text, isLogin) => {
    const secret = `hunter${encodeURIComponent(text)}`
    const url = isLogin ? `https://me:${secret}@host.test/a` : `https://host.test/a?id=1&token=${secret}`
    const masked = withoutSecrets(url)
    expect([masked.includes('hunter'), withoutSecrets(masked), withSecrets(masked)]).toEqual([false, masked, url])
  })
  fc.assert(property, { seed: 19 })
  expect(() => withSecrets('https://***@other.test/a')).toThrow(/never saved.*\n.*BATCHSCOPE_URLS/)
})
