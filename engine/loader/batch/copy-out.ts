import type { Value } from '../../dataset/sample.js'
import { preferHugePages } from '../../runtime/huge-pages.js'
import { copyBytes, uninitialisedBytes } from '../../runtime/memory.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Batch, LentBatch } from '../types.js'

function ownBytes(shared: Uint8Array): Uint8Array {
  const bytes = uninitialisedBytes(shared.length)
  preferHugePages(bytes)
  copyBytes(bytes, 0, shared)
  return bytes
}

/** Copies a batch out of its slot, so that it outlasts `release`. Only a slot's tensors lie in shared memory. */
export function copyOut({ values }: Pick<LentBatch, 'values'>): Batch {
  const own = (value: Value): Value =>
    value instanceof Tensor && value.bytes.buffer instanceof SharedArrayBuffer
      ? new Tensor(value.dtype, value.shape, ownBytes(value.bytes), value.quantization)
      : value
  return Object.fromEntries(Object.entries(values as Batch).map(([name, value]) => [name, own(value)])) as Batch
}
