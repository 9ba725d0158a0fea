import { DataLoader, SharedMemoryDataset, type Tensor } from '../engine/index.js'

const SAMPLE_BYTES = 2 ** 20

/** Samples of 1 MiB each, every word of which is the sample's index. */
export function largeDataset(gibibytes: number): SharedMemoryDataset {
  const words = new Uint32Array(SAMPLE_BYTES / 4)
  function* samples(): Generator<object> {
    for (let index = 0; index < gibibytes * 1024; index++) yield { words: words.fill(index) }
  }
  return SharedMemoryDataset.from(samples())
}

export interface LargeEpoch {
  /** The samples that held their own index at both ends. */
  intact: number
  peakResidentBytes: number
}

export async function loadLargeEpoch(dataset: SharedMemoryDataset, workers: number): Promise<LargeEpoch> {
  const loader = new DataLoader(dataset, { workers, shuffle: true, batchSize: 16, reuseBuffers: true })
  const epoch = { intact: 0, peakResidentBytes: 0 }
  for await (const { words, __index__ } of loader) {
    __index__.data.forEach((index, row) => {
      const { data } = (words as Tensor<'uint32'>).row(row)
      epoch.intact += Number(data[0] === Number(index) && data.at(-1) === Number(index))
    })
    epoch.peakResidentBytes = Math.max(epoch.peakResidentBytes, process.memoryUsage.rss())
  }
  await loader.close()
  return epoch
}
