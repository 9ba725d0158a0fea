import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { onTestFinished } from 'vitest'
import { DataLoader, Tensor, TensorDataset, type Batch, type DataLoaderOptions, type Dataset } from '../../index.js'
import { encodeJpeg } from '../../media/encode.js'
import { projectRoot, scratchFolder } from '../../testing/environment.js'

export const libraryUrl = pathToFileURL(path.join(projectRoot, 'dist/engine/index.js')).href

export function golden(name: string) {
  return JSON.parse(readFileSync(path.join(projectRoot, 'engine', name), 'utf8'))
}

/** A loader that closes when the test ends. */
export function loaderOf(dataset: Dataset, options: DataLoaderOptions = {}) {
  const loader = new DataLoader(dataset, options)
  onTestFinished(() => loader.close())
  return loader
}

/** Field `x` holds each sample's own index. */
export function counting(length: number) {
  return new TensorDataset({ x: Int32Array.from({ length }, (_, index) => index) })
}

export async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = []
  for await (const item of items) all.push(item)
  return all
}

export function numbers(value: unknown) {
  return (value as Tensor).toArray().map(Number)
}

export async function epochIndices(loader: AsyncIterable<Batch>) {
  return (await collect(loader)).map((batch) => numbers(batch.__index__))
}

export function digest(batch: Batch) {
  const hash = createHash('sha256')
  for (const [name, value] of Object.entries(batch)) {
    hash.update(name).update(value instanceof Tensor ? `${value.dtype}${value.shape.join()}` : JSON.stringify(value))
    if (value instanceof Tensor) hash.update(value.bytes)
  }
  return hash.digest('hex')
}

export function moduleFile(source: string) {
  return path.join(scratchFolder({ 'module.mjs': source }), 'module.mjs')
}

/** JPEGs of varied sizes in two classes, named so that a file's number is its index within its class. */
export function photoFolder(count: number, side = 40, extra: Record<string, string | Uint8Array> = {}) {
  const files = Array.from({ length: count }, (_, index) => {
    const [width, height] = [side + ((index * 7) % 23), side + ((index * 5) % 17)]
    const pixels = new Uint8Array(width * height * 3).map((_, at) => (at * (index + 3)) % 251)
    const name = `${index < count / 2 ? 'cat' : 'dog'}/${String(index).padStart(3, '0')}.jpg`
    return [name, encodeJpeg({ width, height, channels: 3, pixels }, 85)]
  })
  return scratchFolder({ ...Object.fromEntries(files), ...extra })
}

export const AUGMENT: NonNullable<DataLoaderOptions['transforms']>[string] = [
  { op: 'randomResizedCrop', size: 24 },
  { op: 'randomHorizontalFlip' },
  { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
]
