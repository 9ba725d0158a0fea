import { createHash } from 'node:crypto'
import { numbersOf } from '../../tensor/numbers.js'
import type { Packed } from '../../loader/memory/packing.js'
import { reclaimShared } from '../../runtime/reclaim.js'
import { isBigInt } from '../../tensor/dtype.js'
import { Tensor } from '../../tensor/tensor.js'
import type { BatchSummary, EntrySummary } from '../calls/batches.js'
import { entriesOf, maskOf, realShare, unpackBatch } from './entries.js'

function written(value: number | bigint): string {
  return typeof value === 'bigint' || Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(4)))
}

function valuesOf(tensor: Tensor): Pick<EntrySummary, 'range' | 'notFinite'> {
  const values = isBigInt(tensor.dtype) ? tensor.data : numbersOf(tensor)
  let low: number | bigint = Infinity
  let high: number | bigint = -Infinity
  let notFinite = 0
  for (let at = 0; at < values.length; at++) {
    const value = values[at]
    if (typeof value === 'number' && !Number.isFinite(value)) notFinite++
    else {
      if (value < low) low = value
      if (value > high) high = value
    }
  }
  return { range: low <= high ? [written(low), written(high)] : undefined, notFinite }
}

export default function summarise(packed: Packed): BatchSummary {
  const batch = unpackBatch(packed)
  const hash = createHash('sha256')
  for (const name of Object.keys(batch).sort()) {
    const value = batch[name]
    if (value instanceof Tensor) hash.update(value.bytes)
  }
  const all = entriesOf(batch)
  // This thread outlives the loader whose memory it is shown.
  for (const value of all.values()) if (value instanceof Tensor) reclaimShared(value.bytes.byteLength)
  const entries = [...all].map(([name, value]): EntrySummary => {
    if (Array.isArray(value)) return { name, dtype: 'list', shape: [value.length], notFinite: 0 }
    if (!(value instanceof Tensor)) return { name, dtype: typeof value, shape: [], notFinite: 0 }
    const mask = maskOf(all, name)
    return {
      name,
      dtype: value.dtype,
      shape: value.shape,
      ...valuesOf(value),
      paddingShare: mask && 1 - realShare(mask),
    }
  })
  return { entries, checksum: hash.digest('hex').slice(0, 8) }
}
