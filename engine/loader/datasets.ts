import { datasetSchema, type DatasetConfigInput } from '../dataset/options.js'
import { absolutePath } from '../config/file.js'
import { parseWith, refuseClosures } from '../config/parse.js'
import { Dataset, type Decoder } from '../dataset/dataset.js'
import { DEFAULT_DECODE } from '../dataset/default-decode.js'
import { describeModuleDataset } from '../dataset/module-dataset.js'
import { subset } from '../dataset/subset.js'
import { openSource, selectSplit } from '../formats/open.js'
import { decodeValue } from '../media/decode.js'
import { describeMedia } from '../media/describe.js'
import type { WorkOptions } from '../runtime/task.js'
import { followExclusions } from '../sampling/exclusions.js'
import { identity } from '../sampling/generator.js'
import { keptIndices } from '../sampling/kept.js'
import { splitByClass } from '../sampling/split.js'
import { checkFieldName } from '../ops/pipeline/plan.js'
import { measureField } from './plan/measure-samples.js'
import { selectFields } from './plan/loader-plan.js'

const decoder: Decoder = (raw, field) => decodeValue(raw, field, DEFAULT_DECODE)

/** The `dataset` keys of a config, apart from its path. */
export type DatasetOptions = Omit<DatasetConfigInput, 'path'> & WorkOptions

/** Opens one split of a file, folder or glob in any supported format. */
export async function openDataset(
  path: string | URL,
  { signal, onProgress, ...keys }: DatasetOptions = {},
): Promise<Dataset> {
  const config = parseWith(datasetSchema, { ...keys, path: absolutePath(path) }, 'dataset options')
  const source = await openSource(config, { signal, onProgress })
  const { description } = selectSplit(source, config.split)
  const dataset = new Dataset({ ...description, fields: selectFields(description, config.fields) }, decoder)
  const { keys: excluded } = await followExclusions(config, source, { signal })
  const { kept } = await keptIndices(description, excluded, { signal })
  return kept.length === description.length ? dataset : subset(dataset, kept)
}

/** Opens the user's own dataset: an ES module that each worker imports, and hands `options`. */
export async function moduleDataset(path: string | URL, options?: unknown): Promise<Dataset> {
  refuseClosures({ path, options })
  const description = await describeModuleDataset(absolutePath(path), options)
  await describeMedia([description])
  return new Dataset(description, decoder)
}

/** Splits by fractions or counts, giving each part its share of every class in `field`. */
export async function stratifiedSplit(
  dataset: Dataset,
  parts: readonly number[],
  { field = 'label', seed = 0 }: { field?: string; seed?: number } = {},
): Promise<Dataset[]> {
  const request = { description: dataset.describe(), kept: identity(dataset.length), decode: DEFAULT_DECODE }
  checkFieldName(field, dataset.fields, 'field')
  const labels = await measureField({ ...request, field, measure: 'class' })
  return splitByClass(dataset, labels, parts, seed)
}
