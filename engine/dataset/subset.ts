import { sharedArray } from '../runtime/memory.js'
import { fingerprintOf } from './column-reader.js'
import { Dataset } from './dataset.js'
import { checkIndex, openReader, type DatasetDescription, type SampleReader } from './description.js'

interface State {
  parent: DatasetDescription
  indices: Uint32Array
}

/** The samples of `dataset` at `indices`, in that order. Nothing is copied. */
export function subset(dataset: Dataset, indices: Iterable<number>): Dataset {
  const chosen = [...indices]
  for (const index of chosen) checkIndex(index, dataset.length)
  const parent = dataset.describe()
  const state: State = { parent, indices: sharedArray(Uint32Array, chosen) }
  const fingerprint = fingerprintOf([parent.fingerprint, chosen], [])
  const digest = parent.digest && fingerprintOf([parent.digest, fingerprint], [])
  return new Dataset(
    {
      reader: import.meta.url,
      state,
      length: chosen.length,
      fields: parent.fields,
      fingerprint,
      digest,
      catalogs: parent.catalogs,
    },
    dataset.decoder,
  )
}

export async function createReader({ parent, indices }: State): Promise<SampleReader> {
  const reader = await openReader(parent)
  return {
    read: (index, fields) => reader.read(indices[index], fields),
    extents: (index, fields) => reader.extents?.(indices[index], fields) ?? [],
    key: (index) => reader.key(indices[index]),
    file: reader.file && ((index) => reader.file!(indices[index])),
    viewOf: { reader, indices },
    close: () => reader.close?.(),
  }
}
