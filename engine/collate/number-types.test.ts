import { describe, expect, it } from 'vitest'
import { moduleDataset, SharedMemoryDataset, Stream, Tensor, type Batch } from '../index.js'
import { collect, libraryUrl, loaderOf, moduleFile } from '../loader/testing/loaders.js'

const options = { batchSize: 2, workers: 2 }
const rows = (values: number[]) => SharedMemoryDataset.from(values.map((_, x) => ({ x })))

const SOURCES: Record<string, (values: number[]) => Promise<AsyncIterable<Batch>> | AsyncIterable<Batch>> = {
  dataset: async (values) => {
    const source = `export default { length: 4, fields: [{ name: 'x' }], get: (index) => ({ x: [${values.join()}][index] }) }`
    return loaderOf(await moduleDataset(moduleFile(source)), options)
  },
  op: (values) => {
    const path = moduleFile(`export default (_, { index }) => [${values.join()}][index]`)
    return loaderOf(rows(values), { ...options, transforms: { x: [{ op: 'module', path }] } })
  },
  collator: (values) => {
    const path = moduleFile(`import { collate } from '${libraryUrl}'
      export default (_, { indices }) => collate(indices.map((index) => ({ x: [${values.join()}][index] })))`)
    return loaderOf(rows(values), { ...options, collate: { kind: 'module', path } })
  },
  stream: (values) => Stream.from(values.map((x) => ({ x }))).batch(2) as AsyncIterable<Batch>,
}

describe.for(Object.keys(SOURCES))('the numbers of a %s', (source) => {
  const columns = async (values: number[]) => (await collect(await SOURCES[source](values))).map(({ x }) => x)

  it('stay float64 in a batch where they are all whole', async () => {
    expect(await columns([0.5, 1, 2, 3])).toEqual([Tensor.from('float64', [0.5, 1]), Tensor.from('float64', [2, 3])])
  })

  it('stop at a fraction once they were int64', async () => {
    await expect(columns([0, 1, 2, 3.5])).rejects.toThrow(/"x" was int64 in the first batch[^]*"fields".*"cast"/)
  })
})
