import type { OpConfig, OpName } from '../registry.js'
import type { Field, Value } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { Generator } from '../../sampling/generator.js'
import { Tensor } from '../../tensor/tensor.js'
import { Picture, type Step } from '../picture/picture.js'

/** A field's value on its way through the ops. */
export type Working = Value | Picture

/** A field as some ops leave it. After the user's own code it is `opaque`: its dtype is a hint and its shape unknown. */
export interface OutputField extends Field {
  opaque?: boolean
}

export interface OpContext {
  readonly index: number
  readonly epoch: number
  readonly field: string
  /** The sample's generator, which its fields share. */
  readonly random: Generator
  /** Applies a change of geometry, and records it for the fields that follow this one. */
  move(picture: Picture, step: Step): Picture
}

export type Apply = (value: Working, context: OpContext) => Working | Promise<Working>

export interface Op<Name extends OpName> {
  /** What it needs of a field, where that can be checked before any sample is read. */
  takes: 'image' | 'numbers' | 'text' | 'anything'
  /** Whether it draws where to crop or whether to flip. */
  randomGeometry?: boolean
  /** What the field becomes. Absent when dtype and shape stay. It runs in the coordinating thread, and loads nothing. */
  output?(config: OpConfig<Name>, field: OutputField): OutputField
  /** Runs once in each worker. `field` is the op's input. */
  create(config: OpConfig<Name>, field: OutputField): Apply | Promise<Apply>
}

/** An op's own complaint. The pipeline puts the op, field and sample in front of it. */
export function opError(message: string): BatchscopeError {
  return new BatchscopeError('TRANSFORM_FAILED', message)
}

export function describeValue(value: Working): string {
  if (value === null) return 'missing'
  if (value instanceof Tensor || value instanceof Picture) return 'a tensor'
  if (value instanceof Uint8Array) return 'bytes'
  return typeof value === 'string' ? 'text' : Array.isArray(value) ? 'a list' : `a ${typeof value}`
}

/** The result may be the dataset's own memory: never write to it. */
export function asTensor(value: Working): Tensor {
  if (value instanceof Tensor) return value
  if (value instanceof Picture) return value.toTensor()
  if (typeof value === 'number') return Tensor.from('float64', [value], [])
  if (typeof value === 'bigint') return Tensor.from('int64', [value], [])
  if (typeof value === 'boolean') return Tensor.from('bool', [value], [])
  const fix =
    value === null ? 'Set "dataset.fill" for this field, or exclude the sample.' : 'Apply it to a numeric field.'
  throw opError(`it needs numbers, and the value is ${describeValue(value)}.\n${fix}`)
}

export function asPicture(value: Working): Picture {
  return value instanceof Picture ? value : Picture.fromTensor(asTensor(value))
}

/** torchvision's `size`, as [height, width]. */
export function sizePair(size: number | [number, number]): [height: number, width: number] {
  return typeof size === 'number' ? [size, size] : size
}

export function withImageSize(field: OutputField, size: (number | null)[]): OutputField {
  return { ...field, shape: [...field.shape.slice(0, -2), ...size] }
}
