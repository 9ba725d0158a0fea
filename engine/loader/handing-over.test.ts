import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { openDataset, type Tensor, type DataLoaderOptions } from '../index.js'
import { run, scratchFolder } from '../testing/environment.js'
import { AUGMENT, collect, digest, libraryUrl, loaderOf, moduleFile, photoFolder } from './testing/loaders.js'

const photos = await openDataset(photoFolder(14, 48, { 'cat/001.jpg': Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 16]) }))
const common: DataLoaderOptions = { batchSize: 3, prefetch: 1, onError: 'skip' }
/** Both are large enough to be built outside the report: rows of 27 KiB, and padded batches of over 64 KiB. */
const cropped: DataLoaderOptions = { transforms: { image: [{ op: 'randomResizedCrop', size: 48 }, AUGMENT[2]] } }
const padded: DataLoaderOptions = { transforms: { image: [AUGMENT[2]] }, collate: { kind: 'pad' } }
const batchTransforms: DataLoaderOptions['batchTransforms'] = [{ op: 'mixUp' }]
const large = [{ op: 'randomResizedCrop', size: 256 } as const, AUGMENT[2]]
const unchanged = [{ op: 'module', path: moduleFile('export default (image) => image') } as const]

async function lentDigests(options: DataLoaderOptions) {
  const digests = []
  for await (const batch of loaderOf(photos, { ...common, ...options, workers: 0, reuseBuffers: true }))
    digests.push(digest(batch))
  return digests
}

it.for<[string, DataLoaderOptions]>([
  ['rows', cropped],
  ['mixed rows', { ...cropped, batchTransforms }],
  ['padded images', padded],
  ['mixed images that a worker copies out', { transforms: { image: [...large, ...unchanged] }, batchTransforms }],
])('gives %s that may be kept in plain memory of their own, with the lent bytes', async ([, options]) => {
  const batches = await collect(loaderOf(photos, { ...common, ...options, workers: 2 }))
  expect(batches.map(digest)).toEqual(await lentDigests(options))
  const tensors = batches.flatMap((batch) => Object.values(batch) as Tensor[])
  for (const { bytes } of tensors) {
    expect(bytes.buffer).toBeInstanceOf(ArrayBuffer)
    expect(bytes.buffer.byteLength).toBe(bytes.length)
  }
  expect(new Set(tensors.map(({ bytes }) => bytes.buffer)).size).toBe(tensors.length)
})

it('builds a batch again, in other memory, when a worker dies in it', async () => {
  const marker = path.join(scratchFolder(), 'died')
  const file = moduleFile(`import fs from 'node:fs'
    export default (label, { index }) => {
      if (index !== 7 || fs.existsSync(${JSON.stringify(marker)})) return label
      fs.writeFileSync(${JSON.stringify(marker)}, '')
      process.exit(3)
    }`)
  const options = { transforms: { ...cropped.transforms, label: [{ op: 'module' as const, path: file }] } }
  const batches = await collect(loaderOf(photos, { ...common, ...options, workers: 2 }))
  expect(existsSync(marker)).toBe(true)
  expect(batches.map(digest)).toEqual(await lentDigests(options))
})

it('holds on to no batch that the caller has dropped', () => {
  const file = moduleFile(`import { DataLoader, Tensor, TensorDataset } from ${JSON.stringify(libraryUrl)}
    const loader = new DataLoader(new TensorDataset({ x: Tensor.zeros('float32', [40, 8192]) }), { batchSize: 4, workers: 1 })
    const buffers = []
    await (async () => { for await (const { x } of loader) buffers.push(new WeakRef(x.bytes.buffer)) })()
    await new Promise((resolve) => setTimeout(resolve))
    gc()
    console.log(buffers.length, buffers.filter((buffer) => buffer.deref()).length, loader.epoch)`)
  expect(run(process.execPath, ['--expose-gc', file])).toMatchObject({ status: 0, stdout: '10 0 1\n' })
})
