import { openReader, type DatasetDescription } from '../dataset/description.js'
import { datasetSchema, type DatasetConfig } from '../dataset/options.js'
import { toBatchscopeError } from '../errors/errors.js'
import { listOf, plural } from '../errors/wording.js'
import { openSource, selectSplit } from '../formats/open.js'
import { formatIndices } from '../formats/views/indices.js'
import type { WorkOptions } from '../runtime/task.js'
import type { LoaderParts, Unsupported } from './types.js'

type Listing = NonNullable<LoaderParts['listing']>

function refuse(keys: string[], problem: string): Unsupported {
  return { name: 'ImageFolder.samples', reason: `It has ${plural(keys.length, 'file')} ${problem}: ${listOf(keys)}.` }
}

/** Our index for each of an ImageFolder's files. Its own listing may be filtered, and ours leaves hidden files out. */
async function findFiles(listing: Listing, description: DatasetDescription): Promise<number[] | Unsupported> {
  const reader = await openReader(description)
  try {
    const ours = new Map(Array.from({ length: description.length }, (_, index) => [reader.key(index), index]))
    const absent = listing.flatMap(([key]) => (ours.has(key) ? [] : key))
    if (absent.length > 0) return refuse(absent, 'that Batchscope leaves out')
    const relabelled: string[] = []
    for (const [key, label] of listing) {
      if (Number((await reader.read(ours.get(key)!, ['label'])).label) !== label) relabelled.push(key)
    }
    if (relabelled.length > 0) return refuse(relabelled, 'whose label does not follow from the folder')
    return listing.map(([key]) => ours.get(key)!)
  } finally {
    reader.close?.()
  }
}

/** The `dataset` of a config that holds the user's samples, in their order. */
export async function chooseSamples(parts: LoaderParts, work: WorkOptions): Promise<DatasetConfig | Unsupported> {
  const { listing } = parts
  const dataset = datasetSchema.parse(parts.dataset)
  const source = await openSource({ ...dataset, fields: undefined }, work).catch((error: unknown) => {
    const { code, message } = toBatchscopeError(error)
    if (!listing || (code !== 'CONFIG_INVALID' && code !== 'FORMAT_AMBIGUOUS')) throw error
    const reason = `Batchscope does not read the folders of ${dataset.path} as its classes: ${message.split('\n')[0]}`
    return { name: 'ImageFolder.root', reason }
  })
  if ('reason' in source) return source
  const { split, description } = selectSplit(source)
  const indices = listing
    ? await findFiles(parts.indices?.map((index) => listing[index]) ?? listing, description)
    : parts.indices
  if (indices && !Array.isArray(indices)) return indices
  const { length } = description
  if (!indices || (indices.length === length && indices.every((index, at) => index === at)))
    return { ...dataset, split }
  return { ...dataset, split, indices: { [split]: { of: length, keep: formatIndices(indices) } } }
}
