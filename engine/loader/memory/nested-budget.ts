import { BatchscopeError } from '../../errors/errors.js'
import { HEAP_BYTES, MORE_MEMORY, oversizedValue } from '../../formats/table/budget.js'

function heapBytesOf(value: unknown): number {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return HEAP_BYTES.scalar
  return Object.values(value).reduce((sum: number, inner) => sum + heapBytesOf(inner), HEAP_BYTES.container)
}

/** Nested values reach a batch as objects, which no slot bounds. So a worker's share of a batch is held to one value's limit. */
export class NestedBudget {
  private share?: object
  private bytes = 0

  add(value: unknown, share: object): void {
    if (typeof value !== 'object') return
    if (share !== this.share) [this.share, this.bytes] = [share, 0]
    // Each is held twice on its way: as it is, and packed.
    const excess = oversizedValue((this.bytes += 2 * heapBytesOf(value)))
    if (!excess) return
    const fix = `Lower "batchSize", leave the field out of "dataset.fields", or ${MORE_MEMORY}.`
    throw new BatchscopeError('MEMORY_LIMIT', `its batch holds ${excess}.\n${fix}`, { path: 'batchSize' })
  }
}
