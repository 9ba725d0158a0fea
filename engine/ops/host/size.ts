import { formatBytes, formatShape } from '../../errors/wording.js'
import { MAX_BUFFER_BYTES, memoryLimit } from '../../runtime/memory.js'
import { leastBytes } from '../../tensor/shape.js'
import { misfit } from '../pipeline/op.js'

/** Below this, a value is not worth asking the system about. */
const SMALL_BYTES = 2 ** 24

export function checkSize(dtype: unknown, shape: readonly (number | null)[]): void {
  const bytes = leastBytes(dtype, shape)
  if (bytes < SMALL_BYTES) return
  // A worker holds the value and its copy in the batch, and the consumer holds the batch before.
  const most = Math.min(MAX_BUFFER_BYTES, memoryLimit() / 4)
  if (bytes <= most) return
  throw misfit(
    `a sample of shape ${formatShape(shape)} would take ${formatBytes(bytes)} of memory, and the limit is ${formatBytes(most)}.\n` +
      'Lower its "length" or "size".',
  )
}
