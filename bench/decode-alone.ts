import { availableParallelism } from 'node:os'
import { parseConfig } from '../engine/config/parse.js'
import { openReader, type DatasetDescription } from '../engine/dataset/description.js'
import type { Encoded } from '../engine/dataset/sample.js'
import { openSource, selectSplit } from '../engine/formats/open.js'
import { decodeImage } from '../engine/media/image.js'
import { sharedArray } from '../engine/runtime/memory.js'
import { ThreadPool } from '../engine/runtime/task.js'
import { kernelInput } from '../engine/ops/kernels/memory.js'
import { throughput } from './peer-process.js'
import type { Contender } from './row.js'

interface Share {
  description: DatasetDescription
  next: Int32Array
}

/** Reads and decodes samples until none is left, and returns the sum of their labels. */
export default async function decodeShare({ description, next }: Share): Promise<number> {
  const reader = await openReader(description)
  const options = { jpeg: 'exact', exif: 'ignore', into: kernelInput } as const
  let labelSum = 0
  for (let index = Atomics.add(next, 0, 1); index < description.length; index = Atomics.add(next, 0, 1)) {
    const { image, label } = await reader.read(index, ['image', 'label'])
    decodeImage((image as Encoded).bytes, options)
    labelSum += Number(label)
  }
  return labelSum
}

/** The limit for a loader that decodes whole images: every core reading and decoding, and nothing else. */
export async function decodeAlone(photos: string): Promise<Contender> {
  const { description } = selectSplit(await openSource(parseConfig({ version: 1, dataset: { path: photos } }).dataset))
  const threads = Array.from({ length: availableParallelism() }, () => new ThreadPool())
  const measure: Contender['measure'] = async () => {
    const share: Share = { description, next: sharedArray(Int32Array, 1) }
    const started = performance.now()
    const sums = await Promise.all(threads.map((thread) => thread.run<Share, number>(new URL(import.meta.url), share)))
    const seconds = (performance.now() - started) / 1000
    // It stands in for the same samples, though it stops short of making tensors of them.
    return throughput({
      seconds,
      samples: description.length,
      labelSum: sums.reduce((a, b) => a + b),
      form: 'float32 3x224x224',
    })
  }
  await measure()
  return { name: 'reading and decoding alone', measure }
}
