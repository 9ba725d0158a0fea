import { listOf } from '../../errors/wording.js'
import { isFixedShape } from '../../tensor/shape.js'
import { invalid } from '../pipeline/invalid.js'
import type { FieldPlan } from '../pipeline/plan.js'
import type { BatchOp } from './schema.js'

export interface MixedLabel {
  name: string
  /** Whether it has a value for each class already, and not a class number. */
  isDense: boolean
  /** Undefined until the labels have been read, where neither the config nor the dataset says. */
  classes?: number
}

/** Which fields `batchTransforms` mix. The others stay those of each row's own sample. */
export interface MixingPlan {
  ops: BatchOp[]
  images: string[]
  labels: MixedLabel[]
}

interface MixingSettings {
  batchTransforms?: BatchOp[]
  collate: { kind: string }
}

const LABEL_NAMES = ['label', 'labels', 'y', 'target', 'targets']

export function mixingError(problem: string): Error {
  return invalid('batchTransforms', problem)
}

const quoted = (plans: readonly FieldPlan[]): string => listOf(plans.map(({ input }) => `"${input.name}"`))

function mixesIn(ops: readonly BatchOp[]): Exclude<BatchOp, { transforms: unknown }>[] {
  return ops.flatMap((config) => ('transforms' in config ? mixesIn(config.transforms) : config))
}

function labelsAmong(plans: readonly FieldPlan[]): FieldPlan[] {
  const declared = plans.filter(({ input }) => input.kind === 'label')
  if (declared.length > 0) return declared
  const named = plans.find(
    ({ output: { name, kind, shape } }) =>
      LABEL_NAMES.includes(name) && ['number', 'tensor', 'any'].includes(kind) && shape.length < 2,
  )
  if (named) return [named]
  throw mixingError(
    `mix labels, and there are none among ${quoted(plans)}.\nLoad a field of class numbers, or remove them.`,
  )
}

function imagesAmong(plans: readonly FieldPlan[]): FieldPlan[] {
  const images = plans.filter(({ input }) => input.kind === 'image')
  const arrays = plans.filter(({ input }) => ['tensor', 'audio', 'any'].includes(input.kind))
  if (images.length > 0 || arrays.length === 1) return images.length > 0 ? images : arrays
  throw mixingError(
    arrays.length === 0
      ? 'mix images, and there is no image or array beside the labels.\nLoad one, or remove them.'
      : `could mix any of ${quoted(arrays)}.\nLoad only one of those, with "dataset.fields".`,
  )
}

/** Undefined when there is nothing to mix. `plans` are those of the fields in a batch. */
export function planMixing(plans: readonly FieldPlan[], settings: MixingSettings): MixingPlan | undefined {
  const { batchTransforms: ops = [], collate } = settings
  if (ops.length === 0) return undefined
  const placed = plans.filter(({ input, isMask }) => isMask || input.objects)
  if (placed.length > 0) {
    throw mixingError(
      `mix whole images, which ${quoted(placed)} would no longer describe.\nRemove them, or leave that out with "dataset.fields".`,
    )
  }
  const labels = labelsAmong(plans)
  const images = imagesAmong(plans.filter((plan) => !labels.includes(plan)))
  const padded = images.filter(
    ({ output, tracksPadding }) => collate.kind === 'pad' && (tracksPadding || !isFixedShape(output.shape)),
  )
  if (padded.length > 0) {
    throw mixingError(
      `would mix the padding of ${quoted(padded)} into real values.\nGive it one size, and set "collate.kind" to "stack".`,
    )
  }
  const stated = [...new Set(mixesIn(ops).flatMap(({ numClasses }) => numClasses ?? []))]
  if (stated.length > 1) throw mixingError(`give "numClasses" as ${listOf(stated.map(String))}.\nGive one number.`)
  const main = labels.find(({ input }) => input.name === 'label') ?? labels[0]
  return {
    ops,
    images: images.map(({ input }) => input.name),
    labels: labels.map((plan) => {
      const { name, shape, classes } = plan.output
      const isDense = shape.length === 1 && shape[0] !== 1
      if (plan.input.kind !== 'label' && !isDense && plan.input.dtype?.includes('float')) {
        throw mixingError(`need class numbers, and "${name}" holds ${plan.input.dtype}.\nStore them as integers.`)
      }
      return { name, isDense, classes: (plan === main ? stated.at(0) : undefined) ?? (classes?.length || undefined) }
    }),
  }
}
