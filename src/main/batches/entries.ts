import type { Value } from '../../../engine/dataset/sample.js'
import { Tensor } from '../../../engine/tensor/tensor.js'

function isRecord(value: Value): value is Record<string, Value> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype
}

/** A batch reaches another thread with its shared memory, but its tensors arrive as plain objects. */
export function revived(value: Value): Value {
  if (Array.isArray(value)) return value.map(revived)
  if (!isRecord(value)) return value
  if (value.bytes instanceof Uint8Array && typeof value.dtype === 'string') {
    const { dtype, shape, bytes, quantization } = value as unknown as Tensor
    return new Tensor(dtype, shape, bytes, quantization)
  }
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, revived(inner)]))
}

/** Each tensor or list in a batch, by its dotted name. */
export function entriesOf(batch: Record<string, Value>, prefix = ''): [string, Value][] {
  return Object.entries(batch).flatMap(([name, value]): [string, Value][] =>
    isRecord(value) ? entriesOf(value, `${prefix}${name}.`) : [[prefix + name, value]],
  )
}

export function revivedEntries(batch: Record<string, Value>): Map<string, Value> {
  return new Map(entriesOf(revived(batch) as Record<string, Value>))
}

export function maskOf(entries: Map<string, Value>, name: string): Tensor | undefined {
  const mask = entries.get(`${name}__mask`)
  return mask instanceof Tensor ? mask : undefined
}

/** The share of a mask's elements that mark real values. */
export function realShare({ data }: Tensor): number {
  let real = 0
  for (let at = 0; at < data.length; at++) if (data[at]) real++
  return data.length > 0 ? real / data.length : 1
}
