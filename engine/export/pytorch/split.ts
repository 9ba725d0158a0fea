import { settingsFor } from '../../config/parse.js'
import type { SamplerConfig } from '../../config/sampler.js'
import type { Settings } from '../../config/schema.js'
import type { DatasetDescription } from '../../dataset/description.js'
import { checkFieldName, planTransforms } from '../../transforms/plan.js'
import { call, Code, dictionary } from '../literals.js'
import type { ExportFile, ExportInput } from '../types.js'
import { bound, unsupported } from './python-code.js'
import { pythonReader } from './readers.js'
import { fieldSteps } from './steps.js'

function order(sampler: SamplerConfig, { blocks }: DatasetDescription): Code {
  switch (sampler.kind) {
    case 'sequential':
      return bound('sequential')
    case 'shuffle':
      return bound('shuffled')
    case 'weighted':
      return bound('weighted', { weights: sampler.weights, replacement: sampler.replacement })
    case 'classBalanced':
      return bound('class_balanced', { field: sampler.field })
    case 'bucketed':
      return bound('bucketed', { field: sampler.field, pool_batches: sampler.poolBatches })
    case 'blockShuffle': {
      const { window, blockSize: size } = sampler
      return bound('block_shuffled', { window, size, starts: size === undefined ? blocks : undefined })
    }
  }
}

function collator({ collate, onError }: Settings): Code {
  if (collate.device === 'webgpu') throw unsupported('collate.device "webgpu"', 'Set it to "cpu"')
  if (collate.kind === 'module') {
    throw unsupported(`the "module" collator, which is JavaScript (${collate.path})`, 'Use "stack" or "pad"')
  }
  const chosen = collate.kind === 'pad' ? bound('pad_samples', { value: collate.padValue }) : bound('stack_samples')
  return onError === 'skip' ? bound('collate_readable', { collate: chosen }) : chosen
}

/** Our prefetch is a total, and PyTorch's is for each worker. */
function workerSettings({ pytorch, workers, prefetch }: Settings): Record<string, number> {
  const remark = pytorch
    ? '# Measured on PyTorch, by "batchscope tune --engine pytorch".'
    : '# Not measured on PyTorch: "batchscope tune --engine pytorch" finds the best values for these two.'
  return {
    [`${remark}\nnum_workers`]: pytorch?.numWorkers ?? workers,
    prefetch_factor: pytorch?.prefetchFactor ?? Math.ceil(prefetch / Math.max(1, workers)),
  }
}

function samplerField(sampler: SamplerConfig): string | undefined {
  if (sampler.kind === 'weighted') return typeof sampler.weights === 'string' ? sampler.weights : undefined
  return 'field' in sampler ? sampler.field : undefined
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
  const fieldNamed = (name: string, key: string): DatasetDescription['fields'][number] => {
    checkFieldName(name, description.fields, key)
    return description.fields.find((field) => field.name === name)!
  }
  const loaded = config.dataset.fields?.map((name) => fieldNamed(name, 'dataset.fields')) ?? description.fields
  const measured = samplerField(sampler)
  const fields = [...new Set([...loaded, ...(measured === undefined ? [] : [fieldNamed(measured, 'sampler')])])]
  const reader = await pythonReader({ ...input, split, description, fields })
  const plans = planTransforms(loaded, settings).fields
  const steps = plans.map(
    (plan) => [plan.input.name, fieldSteps(plan, reader.encoded, { plans, decode, place })] as const,
  )
  const skipping = {
    max_skipped: settings.maxSkipped,
    dataset: bound('SkippingSamples'),
    loader: bound('SkippingLoader'),
  }
  const keywords = {
    open: reader.open,
    length: description.length,
    fields: dictionary(steps),
    order: order(sampler, description),
    draws: 'numSamples' in sampler ? sampler.numSamples : undefined,
    shard: sampler.shard,
    seed: settings.seed,
    batch_size: settings.batchSize,
    drop_last: settings.dropLast,
    collate: collator(settings),
    ...(settings.onError === 'skip' && skipping),
    ...workerSettings(settings),
  }
  return { settings: call('Split', [], keywords), files: reader.files ?? [] }
}
