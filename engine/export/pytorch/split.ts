import { paddedAxes } from '../../collate/pad.js'
import { settingsFor } from '../../config/parse.js'
import type { SamplerConfig } from '../../sampling/registry.js'
import type { CollateConfig } from '../../collate/options.js'
import type { Settings } from '../../config/schema.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { FieldKind } from '../../dataset/sample.js'
import { measureSamples } from '../../loader/plan/measure-samples.js'
import { selectFields } from '../../loader/plan/loader-plan.js'
import { keptIndices } from '../../sampling/kept.js'
import { checkFieldName, planTransforms, type FieldPlan } from '../../ops/pipeline/plan.js'
import { call, dictionary, type Code } from '../../codegen/literals.js'
import type { ExportFile, ExportInput } from '../types.js'
import { bound, unsupported } from '../../codegen/python-code.js'
import { pythonReader, type PythonReader } from './readers.js'
import { checkPadding, fieldSteps } from './steps.js'

/** How the bucketed sampler measures each kind of field, before its transforms. */
const LENGTHS: Record<FieldKind, string> = {
  image: 'orders.image_length',
  audio: 'orders.audio_length',
  tensor: 'orders.tensor_length',
  any: 'orders.tensor_length',
  label: 'float',
  number: 'float',
  text: 'len',
  bytes: 'len',
  json: 'len',
}

function order(sampler: SamplerConfig, { blocks, fields }: DatasetDescription, { decoded }: PythonReader): Code {
  switch (sampler.kind) {
    case 'sequential':
      return bound('orders.sequential')
    case 'shuffle':
      return bound('orders.shuffled')
    case 'weighted':
      return bound('orders.weighted', { weights: sampler.weights, replacement: sampler.replacement })
    case 'classBalanced':
      return bound('orders.class_balanced', { field: sampler.field })
    case 'bucketed': {
      const { kind } = fields.find(({ name }) => name === sampler.field)!
      const length = bound(LENGTHS[kind === 'image' && decoded ? 'tensor' : kind])
      return bound('orders.bucketed', { field: sampler.field, length, pool_batches: sampler.poolBatches })
    }
    case 'blockShuffle': {
      const { window, blockSize: size } = sampler
      return bound('orders.block_shuffled', { window, size, starts: size === undefined ? blocks : undefined })
    }
  }
}

function padder(collate: CollateConfig, plans: readonly FieldPlan[]): Code {
  const axes = plans.flatMap(({ output }) => {
    if (output.opaque) {
      throw unsupported(`padding "${output.name}", whose dtype or rank varies`, 'Leave it out of "dataset.fields"')
    }
    const padded = paddedAxes(output.shape.length, collate, output)
    if (padded.length > 0) checkPadding(output, collate.padValue)
    return padded.length > 0 ? [[output.name, padded] as const] : []
  })
  return bound('padding.pad_samples', { axes: dictionary(axes), value: collate.padValue })
}

function collator({ collate, onError }: Settings, plans: readonly FieldPlan[]): Code {
  if (collate.device === 'webgpu') throw unsupported('collate.device "webgpu"', 'Set it to "cpu"')
  if (collate.kind === 'module') {
    throw unsupported(`the "module" collator, which is JavaScript (${collate.path})`, 'Use "stack" or "pad"')
  }
  const chosen = collate.kind === 'pad' ? padder(collate, plans) : bound('loading.stack_samples')
  return onError === 'skip' ? bound('loading.collate_readable', { collate: chosen }) : chosen
}

/** Our prefetch is a total, and PyTorch's is for each worker. */
function workerSettings({ pytorch, workers, prefetch }: Settings): Record<string, number> {
  const remark = pytorch
    ? '# Measured on PyTorch, by "batchscope tune --engine pytorch".'
    : '# These two are not measured on PyTorch: "batchscope tune --engine pytorch" finds their best values.'
  return {
    [`${remark}\nnum_workers`]: pytorch?.numWorkers ?? workers,
    prefetch_factor: pytorch?.prefetchFactor ?? Math.ceil(prefetch / Math.max(1, workers)),
  }
}

/** The field that the sampler reads, if any. It refuses what the engine's sampler would. */
async function checkedSamplerField(
  { sampler, decode }: Settings,
  description: DatasetDescription,
  { config, signal }: ExportInput,
): Promise<string | undefined> {
  const given = sampler.kind === 'weighted' ? sampler.weights : 'field' in sampler ? sampler.field : undefined
  if (typeof given === 'string') checkFieldName(given, description.fields, 'sampler')
  // Measuring lengths may decode the whole dataset, and a length that is off only makes the buckets uneven.
  if (given !== undefined && sampler.kind !== 'bucketed') {
    const { kept } = await keptIndices(description, config.dataset.exclude, { signal })
    await measureSamples(sampler, { description, kept, decode }, { signal })
  }
  return typeof given === 'string' ? given : undefined
}

/** One entry of the script's SPLITS, and any files that it needs beside the script. */
export async function describeSplit(
  input: ExportInput,
  split: string,
): Promise<{ settings: Code; files: ExportFile[] }> {
  const { config, source, place } = input
  const description = source.splits[split]
  const settings = settingsFor(config, split)
  const { sampler, decode } = settings
  const loaded = selectFields(description, config.dataset.fields)
  const measured = await checkedSamplerField(settings, description, input)
  const fields = description.fields.filter((field) => loaded.includes(field) || field.name === measured)
  const reader = await pythonReader({ ...input, split, description, fields })
  const plans = planTransforms(loaded, settings).fields
  const steps = plans.map(
    (plan) => [plan.input.name, fieldSteps(plan, reader.decoded ?? false, { plans, decode, place })] as const,
  )
  const skipping = {
    max_skipped: settings.maxSkipped,
    dataset: bound('loading.SkippingSamples'),
    loader: bound('loading.SkippingLoader'),
  }
  const keywords = {
    open: reader.open,
    length: description.length,
    fields: dictionary(steps),
    order: order(sampler, description, reader),
    draws: 'numSamples' in sampler ? sampler.numSamples : undefined,
    shard: sampler.shard,
    seed: settings.seed,
    batch_size: settings.batchSize,
    drop_last: settings.dropLast,
    collate: collator(settings, plans),
    ...(settings.onError === 'skip' && skipping),
    ...workerSettings(settings),
  }
  return { settings: call('loading.Split', [], keywords), files: reader.listing ? [reader.listing] : [] }
}
