import type { Value } from '../../dataset/sample.js'
import { preferHugePages } from '../../runtime/huge-pages.js'
import { copyBytes, uninitialisedBytes } from '../../runtime/memory.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Batch, LentBatch } from '../types.js'

/** Less is copied sooner than a worker is asked. */
const LEAST_ASKED_BYTES = 2 ** 21

export function ownBytes(shared: Uint8Array): Uint8Array<ArrayBuffer> {
  const bytes = uninitialisedBytes(shared.length)
  preferHugePages(bytes)
  copyBytes(bytes, 0, shared)
  return bytes
}

function isLent(value: unknown): value is Tensor {
  return value instanceof Tensor && value.bytes.buffer instanceof SharedArrayBuffer
}

function withBytes({ dtype, shape, quantization }: Tensor, bytes: Uint8Array): Tensor {
  return new Tensor(dtype, shape, bytes, quantization)
}

/** Has `copy` take the large tensors out of the slot, where they could not be built in memory of their own. */
export async function copyLargeOut(
  values: LentBatch['values'],
  copy: (sources: Uint8Array[]) => Promise<Uint8Array[]>,
): Promise<LentBatch['values']> {
  const large = Object.entries(values).flatMap(([name, value]) =>
    isLent(value) && value.bytes.length >= LEAST_ASKED_BYTES ? { name, value } : [],
  )
  if (large.length === 0) return values
  const copies = await copy(large.map(({ value }) => value.bytes))
  return { ...values, ...Object.fromEntries(large.map(({ name, value }, at) => [name, withBytes(value, copies[at])])) }
}

/** Copies a batch out of its slot, so that it outlasts `release`. Only a slot's tensors lie in shared memory. */
export function copyOut({ values }: Pick<LentBatch, 'values'>): Batch {
  const own = (value: Value): Value => (isLent(value) ? withBytes(value, ownBytes(value.bytes)) : value)
  return Object.fromEntries(Object.entries(values as Batch).map(([name, value]) => [name, own(value)])) as Batch
}
