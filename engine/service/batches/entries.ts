import type { Value } from '../../dataset/sample.js'
import { isRecord } from '../../dataset/user-module.js'
import { pack, unpack, type Packed } from '../../loader/memory/packing.js'
import type { LentBatch } from '../../loader/types.js'
import { Tensor } from '../../tensor/tensor.js'

export type BatchValues = Record<string, Value>

/** The form in which a batch reaches another thread. Tensors in shared memory are not copied. */
export function packBatch({ values }: LentBatch): Packed {
  return pack(values as BatchValues, (bytes) => bytes)
}

export function unpackBatch(batch: Packed): BatchValues {
  // Every tensor brings its own bytes, so there is nothing to load.
  return unpack(batch, () => new Uint8Array()) as BatchValues
}

/** Each tensor or list in a batch, by its dotted name. */
export function entriesOf(batch: BatchValues, prefix = ''): Map<string, Value> {
  return new Map(
    Object.entries(batch).flatMap(([name, value]): [string, Value][] =>
      isRecord(value) ? [...entriesOf(value, `${prefix}${name}.`)] : [[prefix + name, value]],
    ),
  )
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

/** Whether an entry is a value of the samples, and not a record of their indices or padding. */
export function isColumn(name: string): boolean {
  return !/^__(index|row)__$|__(mask|lengths)$/.test(name)
}
