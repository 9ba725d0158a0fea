import type { Sample, Value } from '../dataset/sample.js'
import { fromUser, isRecord } from '../dataset/user-module.js'
import { BatchscopeError } from '../errors/errors.js'
import { isDType } from '../tensor/dtype.js'
import type { Scalar } from '../tensor/elements.js'
import { Tensor } from '../tensor/tensor.js'
import type { OutputField } from '../ops/pipeline/op.js'
import { movePaddingLeft, paddedAxes, paddingRecord, padsOnLeft, padValueOf, type PadOptions } from './pad.js'
import { holds, isScalar } from './scalar.js'
import { commonShape, emptyBatch, mismatch, positionalOrigin, stackTo, type Origin } from './stack.js'

const UNPADDED: PadOptions = { kind: 'stack', padValue: 0 }

/** Values that can be collated together have the same form. */
function formOf(value: Value | undefined): string {
  if (value === null || value === undefined) return 'missing'
  if (value instanceof Tensor) return 'a tensor'
  if (value instanceof Uint8Array) return 'bytes'
  if (Array.isArray(value)) return `a list of ${value.length}`
  if (typeof value === 'object') return `a record of ${Object.keys(value).sort().join(', ')}`
  return typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'a boolean' : 'a number'
}

/** JavaScript cannot tell 1 from 1.0, so a declared dtype wins wherever it holds the values. */
function collateScalars(values: Scalar[], field?: OutputField): Tensor {
  const declared = field?.dtype
  if (isDType(declared) && declared !== 'qint8' && values.every((value) => holds(declared, value)))
    return Tensor.from(declared, values)
  if (typeof values[0] === 'boolean') return Tensor.from('bool', values)
  return Tensor.from(values.every((value) => holds('int64', value)) ? 'int64' : 'float64', values)
}

/** Joins the entries that each field gave. Unlike `Object.assign`, it keeps one named `__proto__`. */
export function joinFields<Entry>(parts: Record<string, Entry>[]): Record<string, Entry> {
  const joined = new Map<string, Entry>()
  for (const [name, entry] of parts.flatMap((part) => Object.entries(part))) {
    if (joined.has(name)) {
      const message = `The field "${name}" has the name that padding gives another field's lengths or mask.\nRename it, or leave it out with "dataset.fields".`
      throw new BatchscopeError('COLLATE_FAILED', message, { field: name, stage: 'collate' })
    }
    joined.set(name, entry)
  }
  return Object.fromEntries(joined)
}

export function batchesAsList(field?: OutputField): boolean {
  return field?.kind === 'text' || field?.kind === 'bytes' || field?.kind === 'json'
}

/** One field of a batch, under `name`, with its lengths and mask when it is padded. Follows `default_collate`. */
export function collateField(
  name: string,
  values: Value[],
  origin: Origin,
  options: PadOptions,
  field?: OutputField,
): Sample {
  const listed = (value: Value): boolean => value === null || typeof value === 'string' || value instanceof Uint8Array
  if (batchesAsList(field) || values.every(listed)) return { [name]: values }
  const [first] = values
  const form = formOf(first)
  const odd = values.findIndex((value) => formOf(value) !== form)
  if (odd >= 0) {
    const fix = Array.isArray(first)
      ? 'A list is a tuple: for a sequence, use a typed array and the pad collator.'
      : 'Give every sample the same structure.'
    throw mismatch(origin, odd, formOf(values[odd]), form, fix)
  }
  if (isScalar(first)) return { [name]: collateScalars(values as Scalar[], field) }
  if (first instanceof Tensor) {
    const tensors = values as Tensor[]
    const axes = paddedAxes(first.shape.length, options, field)
    const shape = commonShape(tensors, { ...origin, isAudio: field?.kind === 'audio' }, axes)
    const shapes = tensors.map((tensor, position) => options.realShapes?.[position] ?? tensor.shape)
    const stacked = stackTo(
      tensors,
      shape,
      padValueOf(options, field),
      first.shape.length > 0 ? options.allocate : undefined,
    )
    if (padsOnLeft(axes, options, field))
      movePaddingLeft(
        stacked,
        axes[0],
        shapes.map((own) => own[axes[0]]),
      )
    return { [name]: stacked, ...paddingRecord(name, shapes, shape, options, field) }
  }
  const within = (key: string, as: PadOptions): Sample => {
    const column = values.map((value) => (value as Sample)[key])
    return collateField(key, column, { ...origin, field: `${origin.field}.${key}` }, as)
  }
  const keys = Object.keys(first as object)
  // A tuple has no names under which to put lengths and a mask.
  if (Array.isArray(first)) return { [name]: keys.map((key) => within(key, UNPADDED)[key]) }
  return {
    [name]: joinFields(
      keys.map((key) => within(key, { ...options, padValue: padValueOf(options, field), allocate: undefined })),
    ),
  }
}

export interface CollateOptions {
  /** Pads tensors along one axis, and adds `FIELD__lengths` and `FIELD__mask`. */
  pad?: boolean
  padValue?: number
  padAxis?: number
}

/** Collates samples as PyTorch's `default_collate` does: tensors stack, records and tuples recurse, text stays a list. */
export function collate(samples: readonly Record<string, unknown>[], options?: CollateOptions): Sample
export function collate(samples: readonly unknown[], options?: CollateOptions): Value
export function collate(samples: readonly unknown[], { pad, padValue = 0, padAxis }: CollateOptions = {}): Value {
  if (samples.length === 0) throw emptyBatch()
  const values = samples.map(fromUser)
  const options: PadOptions = { kind: pad ? 'pad' : 'stack', padValue, padAxis }
  if (!values.every((value): value is Sample => isRecord(value))) {
    if (pad)
      throw new BatchscopeError(
        'COLLATE_FAILED',
        'Padding needs named fields.\nMake each sample a record, such as { tokens }.',
      )
    return collateField('value', values, positionalOrigin('value'), options).value
  }
  const names = [...new Set(values.flatMap((sample) => Object.keys(sample)))]
  const column = (name: string): Value[] => values.map((sample) => (Object.hasOwn(sample, name) ? sample[name] : null))
  return joinFields(names.map((name) => collateField(name, column(name), positionalOrigin(name), options)))
}
