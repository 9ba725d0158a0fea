import { settingsFor } from '../../config/split-settings.js'
import { measureOf, pythonOrder } from '../../sampling/registry.js'
import type { Settings } from '../../config/schema.js'
import { measureSamples } from '../../loader/plan/measure-samples.js'
import { selectFields } from '../../loader/plan/loader-plan.js'
import { keptIndices } from '../../sampling/kept.js'
import { countedPlan } from '../../loader/plan/population.js'
import { withClassesCounted } from '../../loader/plan/count-classes.js'
import { planMixing } from '../../ops/batch/plan.js'
import { withCompanions } from '../../ops/objects/plan.js'
import { madeFields } from '../../ops/registry.js'
import { checkFieldName, planFields } from '../../ops/pipeline/plan.js'
import { call, dictionary, python, type Code } from '../../codegen/literals.js'
import type { ExportFile, ExportInput } from '../types.js'
import { unless } from '../../codegen/python-code.js'
import { collator } from './collator.js'
import { splitContents } from './contents.js'
import { mixingStep } from './mixing.js'
import { pythonReader } from './readers.js'
import { fieldSteps } from './steps.js'
import { tuningRemark } from './tuning.js'

/** An export may run on any machine, so it cannot count this one's cores. */
const DEFAULT_WORKERS = 2

/** Our prefetch is a total, and PyTorch's is for each worker. */
function workerSettings(settings: Settings): Record<string, number> {
  const { pytorch, workers = DEFAULT_WORKERS, prefetch } = settings
  return {
    [`${tuningRemark(settings)}\nnum_workers`]: pytorch?.numWorkers ?? workers,
    prefetch_factor: pytorch?.prefetchFactor ?? Math.ceil(prefetch / Math.max(1, workers)),
  }
}

export interface ExportedSplit {
  name: string
  /** Its entries in the script's SPLITS, and in contents.json. */
  code: Code
  contents: object
  /** What else it needs beside the script. */
  files: ExportFile[]
}

export async function describeSplit(input: ExportInput, split: string): Promise<ExportedSplit> {
  const { config, source, place, signal } = input
  const description = source.splits[split]
  const settings = settingsFor(config, split, source)
  const { sampler, decode } = settings
  const loaded = [
    ...selectFields(description, config.dataset.fields),
    ...madeFields(description.fields, settings.transforms),
  ]
  const { kept } = await keptIndices(description, config.dataset.exclude, { signal })
  const read = withCompanions(loaded, description.fields, settings)
  const plans = planFields(read, settings)
  const counted = countedPlan(plans, settings)
  const measure = counted ? undefined : measureOf(sampler)
  if (typeof measure?.from === 'string') checkFieldName(measure.from, description.fields, `sampler.${measure.key}`)
  // This refuses what the engine's sampler would. Lengths are never refused, and may take decoding the whole dataset.
  if (measure && measure.of !== 'length') await measureSamples(sampler, { description, kept, decode }, { signal })
  const fields = description.fields.filter((field) => read.includes(field) || field.name === measure?.from)
  const reader = await pythonReader({ ...input, split, description, fields })
  const decoded = reader.decoded ?? false
  const leftOut = read.filter((field) => !loaded.includes(field)).map(({ name }) => name)
  const outputs = plans.flatMap(({ parts }) => parts).filter(({ name }) => !leftOut.includes(name))
  const mixing = planMixing(
    plans.filter(({ input }) => !leftOut.includes(input.name)),
    settings,
  )
  const boxes = plans.flatMap((plan) => (plan.boxes === undefined ? [] : [[plan.input.name, plan.boxes] as const]))
  const steps = plans.map((plan) => [plan.input.name, fieldSteps(plan, decoded, { plans, decode, place })] as const)
  // Packed rows have no blocks of the format.
  const blocks = settings.collate.kind === 'pack' ? undefined : description.blocks
  const order = pythonOrder(sampler, { ...description, blocks, decoded, countsTokens: counted !== undefined })
  const draws = 'numSamples' in sampler ? sampler.numSamples : undefined
  const code = call('export.Split', [], {
    open: reader.open,
    fields: dictionary(steps),
    boxes: boxes.length > 0 ? dictionary(boxes) : undefined,
    left_out: unless(leftOut, []),
    counted: counted?.input.name,
    row_length: settings.collate.length,
    order,
    draws,
    shard: unless(sampler.shard, 'pad'),
    seed: unless(settings.seed, 0),
    batch_size: settings.batchSize,
    drop_last: unless(settings.dropLast, false),
    collate: await collator(settings.collate, outputs),
    batch_transforms: mixing && mixingStep(await withClassesCounted(mixing, { description, kept, decode }, { signal })),
    max_skipped: settings.onError === 'skip' ? settings.maxSkipped : undefined,
    ...workerSettings(settings),
  })
  const ordering = [/orders\.(\w+)/.exec(python('', order))?.[1], draws, sampler.shard, settings.dropLast]
  const contents = await splitContents(input, split, { settings, kept, ordering })
  return { name: split, code, contents, files: reader.listing ? [reader.listing] : [] }
}
