import { SharedMemoryDataset, type DataLoaderOptions } from '../../index.js'
import { collect, loaderOf } from '../../loader/testing/loaders.js'

/** All the samples as one batch. A field named "image", or listed in `images`, is an image. */
export async function batchOf(samples: object[], options: object, images = 'image' in samples[0] ? ['image'] : []) {
  const dataset = SharedMemoryDataset.from(samples as never, { images })
  const settings = { workers: 0, batchSize: samples.length, ...options } as DataLoaderOptions
  return (await collect(loaderOf(dataset, settings)))[0]
}
