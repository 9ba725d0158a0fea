import { Tensor } from '../../tensor/tensor.js'
import type { Working } from './op.js'

/** It knows a picture without its class, which the app's page cannot load. */
export function describeValue(value: Working): string {
  if (value === null) return 'missing'
  if (typeof value !== 'object') return typeof value === 'string' ? 'text' : `a ${typeof value}`
  if (value instanceof Tensor || 'toTensor' in value) return 'a tensor'
  return value instanceof Uint8Array ? 'bytes' : Array.isArray(value) ? 'a list' : 'a record'
}
