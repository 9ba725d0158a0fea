import { tensor, type Tensor as TfTensor } from '@tensorflow/tfjs-core'
import type { Sample, Value } from './dataset/sample.js'
import { BatchscopeError } from './errors/errors.js'
import { isBool, isFloat } from './tensor/dtype.js'
import { Tensor } from './tensor/tensor.js'

export type TfValue = TfTensor | Exclude<Value, object> | Uint8Array | TfValue[] | { [name: string]: TfValue }

function asInt32(source: Tensor): Int32Array {
  const values = source.cast('int32').data
  const wide = source.dtype === 'int64' || source.dtype === 'uint64' || source.dtype === 'uint32'
  const changed = wide ? source.toArray().find((value, at) => Number(value) !== values[at]) : undefined
  if (changed === undefined) return values
  throw new BatchscopeError(
    'DTYPE_MISMATCH',
    `The ${source.dtype} value ${changed} does not fit int32, the only integer type of TensorFlow.js.\nCast the field to float32, or leave it out.`,
  )
}

/** A copy as float32, int32 or bool, which are the dtypes that TensorFlow.js has. The caller disposes of it. */
export function toTfTensor(source: Tensor): TfTensor {
  const shape = [...source.shape]
  if (isBool(source.dtype)) return tensor(source.cast('bool').data, shape, 'bool')
  if (source.dtype === 'float32') return tensor((source as Tensor<'float32'>).clone().data, shape, 'float32')
  if (isFloat(source.dtype) || source.quantization) return tensor(source.cast('float32').data, shape, 'float32')
  return tensor(asInt32(source), shape, 'int32')
}

function convert(value: Value): TfValue {
  if (value instanceof Tensor) return toTfTensor(value)
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value
  return Array.isArray(value) ? value.map(convert) : toTfBatch(value)
}

/** Converts every tensor in a batch, and keeps its text and structure. Free it with `tf.dispose(batch)`. */
export function toTfBatch(batch: Sample): Record<string, TfValue> {
  return Object.fromEntries(Object.entries(batch).map(([name, value]) => [name, convert(value)]))
}
