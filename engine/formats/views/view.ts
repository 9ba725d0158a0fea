import { fingerprintOf, digestOfSegments } from '../../dataset/column-reader.js'
import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import { sharedArray } from '../../runtime/memory.js'
import { runAt } from '../runs.js'
import type { Source } from '../source.js'

export interface View {
  /** The split as its format indexed it, and its name. */
  whole: DatasetDescription
  split: string
  /** In shared memory. */
  indices: Uint32Array
}

/** Undefined for a split that is not part of a larger one. */
export function viewIn({ reader, state }: DatasetDescription): View | undefined {
  return reader === import.meta.url ? (state as View) : undefined
}

/** Where each of the whole's blocks starts among `indices`. */
function blocksOf(starts: number[], indices: Uint32Array): number[] {
  const own: number[] = []
  for (let at = 0, last = -1; at < indices.length; at++) {
    const block = runAt(starts, indices[at])
    if (block !== last) own.push(at)
    last = block
  }
  return own
}

/** Some samples of one of the source's splits, in the order given and under the keys that they have there. */
export function describeView({ splits }: Source, of: string, chosen: Uint32Array): DatasetDescription<View> {
  const outer = viewIn(splits[of])
  const { whole, split } = outer ?? { whole: splits[of], split: of }
  const indices = sharedArray(Uint32Array, outer ? chosen.map((index) => outer.indices[index]) : chosen)
  const fingerprint = digestOfSegments(whole.fingerprint, [new Uint8Array(indices.buffer, 0, indices.byteLength)])
  return {
    reader: import.meta.url,
    state: { whole, split, indices },
    length: indices.length,
    fields: whole.fields,
    imageSizes: whole.imageSizes,
    clipForms: whole.clipForms,
    fingerprint,
    digest: whole.digest && fingerprintOf([whole.digest, fingerprint], []),
    blocks: whole.blocks && blocksOf(whole.blocks, indices),
  }
}

export async function createReader({ whole, indices }: View): Promise<SampleReader> {
  const reader = await openReader(whole)
  return {
    read: (index, fields) => reader.read(indices[index], fields),
    readStored: reader.readStored && ((index) => reader.readStored!(indices[index])),
    extents: (index, fields) => reader.extents?.(indices[index], fields) ?? [],
    key: (index) => reader.key(indices[index]),
    file: reader.file && ((index) => reader.file!(indices[index])),
    viewOf: { reader, indices },
    close: () => reader.close?.(),
  }
}
