import { modulePaths } from '../config/paths.js'
import type { Config, Settings } from '../config/schema.js'
import { settingsFor } from '../config/split-settings.js'
import { openReader, type DatasetDescription } from '../dataset/description.js'
import { readFields } from '../dataset/read-fields.js'
import type { Field } from '../dataset/sample.js'
import { BatchscopeError, toBatchscopeError, type ErrorCode } from '../errors/errors.js'
import { plural } from '../errors/wording.js'
import { selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { EpochLoader } from '../loader/epoch-loader.js'
import { planLoader, selectFields } from '../loader/plan/loader-plan.js'
import { planSplit } from '../loader/plan/split-plan.js'
import { followExclusions } from '../sampling/exclusions.js'
import { keptIndices } from '../sampling/kept.js'
import { isDType, isFloat } from '../tensor/dtype.js'
import type { ExportOptions } from './types.js'

interface Trial {
  config: Config
  source: Source
  /** The split that the export loads by default. */
  split: string
  /** The keys that excluded samples have now. */
  exclude: readonly string[]
}

const TRIED_SAMPLES = 16
const MOST_CELLS = 2_000_000
/** What a tensor counts as, or any value outside a table. */
const COSTLY_CELL = 50
/** A damaged file can be replaced, and another machine may have more memory, with the export staying as it is. */
const NEEDS_ANOTHER_CONFIG: readonly ErrorCode[] = [
  'CONFIG_INVALID',
  'DATASET_EMPTY',
  'VALUE_MISSING',
  'DTYPE_MISMATCH',
  'SHAPE_INVALID',
  'TRANSFORM_FAILED',
  'COLLATE_FAILED',
]

/** The first sample with a gap that a batch cannot show, and whether one field is all gaps, as withheld labels are. */
async function findGap(
  description: DatasetDescription,
  loaded: Field[],
  kept: Uint32Array,
): Promise<{ index?: number; withheld: boolean }> {
  const fields = loaded.filter(
    ({ kind, dtype }) =>
      kind === 'tensor' || kind === 'label' || (kind === 'number' && isDType(dtype) && !isFloat(dtype)),
  )
  if (fields.length === 0) return { withheld: false }
  const reader = await openReader(description)
  const names = fields.filter(({ name }) => !reader.denseColumn?.(name)).map(({ name }) => name)
  const cost = fields.reduce((sum, { kind }) => sum + (reader.readStored && kind !== 'tensor' ? 1 : COSTLY_CELL), 0)
  let first: number | undefined
  let empty = [...names.keys()]
  try {
    for (const index of kept.subarray(0, names.length && MOST_CELLS / cost)) {
      const values = await readFields(reader, index, names)
      if (empty.length > 0) empty = empty.filter((at) => values[at] === null)
      if (values.includes(null)) first ??= index
      if (first !== undefined && empty.length === 0) break
    }
  } finally {
    reader.close?.()
  }
  return { index: first, withheld: first !== undefined && empty.length > 0 }
}

/** Throws what would stop the split from loading. Returns a warning where the data itself leaves the split unusable. */
async function trySplit({ config, source, split: own, exclude }: Trial, split: string): Promise<string | undefined> {
  const description = source.splits[split]
  const settings = settingsFor(config, split, source)
  const { batchSize, dropLast, sampler, collate, onError } = settings
  const present = new Set(description.fields.map(({ name }) => name))
  const used = [...(config.dataset.fields ?? []), ...Object.keys(settings.transforms)]
  const lacked = used.find(
    (name) => !present.has(name) && source.splits[own].fields.some((field) => field.name === name),
  )
  if (split !== own && lacked !== undefined) return `it has no field "${lacked}"`
  if (split !== own && description.length === 0) return 'it has no samples'
  const { kept } = await keptIndices(description, exclude)
  const selection = { fields: config.dataset.fields, kept }
  planSplit({ config, source, split }, { kept })
  const draws = kept.length && (('numSamples' in sampler ? sampler.numSamples : undefined) ?? kept.length)
  if (draws < (dropLast ? batchSize : 1)) {
    const fix = draws > 0 ? 'Lower "batchSize", or turn "dropLast" off.' : 'Exclude fewer samples.'
    throw new BatchscopeError(
      'DATASET_EMPTY',
      `With ${plural(draws, 'sample')} there is no batch of ${batchSize}.\n${fix}`,
    )
  }
  // Exporting runs none of the user's code.
  if (modulePaths(config).length > 0 || description.digest === undefined) return undefined
  const gap =
    onError === 'fail' ? await findGap(description, selectFields(description, selection.fields), kept) : undefined
  if (gap?.withheld && split !== own) return 'one of its fields has no values'
  // Buckets put samples of one size together, which neighbours need not be.
  const count = sampler.kind === 'bucketed' ? 1 : Math.min(batchSize, TRIED_SAMPLES)
  const cheap: Settings = {
    ...settings,
    batchSize: count,
    workers: 0,
    cache: 'none',
    collate: { ...collate, device: 'cpu' },
    sampler: { kind: 'sequential', shard: 'pad' },
  }
  const loader = new EpochLoader(planLoader(description, cheap, {}, selection), {})
  try {
    for (const indices of [[...kept.subarray(0, count)], ...(gap?.index === undefined ? [] : [[gap.index]])]) {
      ;(await loader.peek(0, indices)).release()
    }
  } finally {
    await loader.close()
  }
  return undefined
}

/** Tries every split, so that a config that cannot load fails now, and not after the first epoch of training. */
export async function checkLoads(config: Config, source: Source, options: ExportOptions): Promise<void> {
  const { target, signal, onWarning } = options
  const { keys: exclude } = await followExclusions(config.dataset, source, { signal })
  const trial = { config, source, exclude, split: selectSplit(source, options.split ?? config.dataset.split).split }
  for (const split of new Set([trial.split, ...Object.keys(source.splits)])) {
    signal?.throwIfAborted()
    const reason = await trySplit(trial, split).catch((thrown: unknown) => {
      const { code, message, details } = toBatchscopeError(thrown)
      if (!NEEDS_ANOTHER_CONFIG.includes(code)) return undefined
      throw new BatchscopeError(code, `Split "${split}" would not load. ${message}`, details)
    })
    // The PyTorch target says for itself which splits it leaves out.
    if (reason && target !== 'pytorch') onWarning?.(`Split "${split}" will not load: ${reason}.`)
  }
}
