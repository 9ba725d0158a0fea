import { createHash } from 'node:crypto'
import type { Settings } from '../../config/schema.js'

/** Whether the config's "pytorch" values were measured on its pipeline as it is now. */
export type Tuning = 'none' | 'given' | 'outdated' | 'measured'

/** A digest of the settings that decide what a batch costs. */
export function pipelineDigest({
  batchSize,
  decode,
  transforms,
  sampler,
  collate,
  batchTransforms = [],
}: Settings): string {
  const pipeline = JSON.stringify([batchSize, decode, transforms, sampler.kind, collate, ...batchTransforms])
  return createHash('sha256').update(pipeline).digest('hex').slice(0, 12)
}

export function tuningOf(settings: Settings): Tuning {
  const { pytorch } = settings
  if (!pytorch?.measured) return pytorch ? 'given' : 'none'
  return pytorch.measured.pipeline === pipelineDigest(settings) ? 'measured' : 'outdated'
}

/** The comment above num_workers and prefetch_factor. */
export function tuningRemark(settings: Settings): string {
  const stepMs = settings.pytorch?.measured?.stepMs
  const command = '"batchscope tune --engine pytorch"'
  return {
    none: `# These two are not measured on PyTorch: ${command} finds their best values.`,
    given: '# As "pytorch" in the config sets them.',
    outdated: `# These two are not measured for this batch size and pipeline: run ${command} again.`,
    measured: `# Measured on PyTorch, ${stepMs ? `for a step of ${stepMs} ms` : 'flat out'}, by ${command}.`,
  }[tuningOf(settings)]
}
