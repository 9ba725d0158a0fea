import { preferHugePages } from '../runtime/huge-pages.js'
import { SEGMENT_BYTES, sharedBytes } from '../runtime/memory.js'
import type { DType } from '../tensor/dtype.js'
import { byteCount, type Shape } from '../tensor/shape.js'
import { Tensor } from '../tensor/tensor.js'
import type { DenseColumn } from './description.js'

/** A zeroed column in shared memory. Fill its segments in order. */
export function allocateColumn(dtype: DType, shape: Shape, rows: number, segmentBytes = SEGMENT_BYTES): DenseColumn {
  const rowBytes = byteCount(dtype, shape)
  const rowsPerSegment = Math.max(1, Math.floor(segmentBytes / Math.max(1, rowBytes)))
  const segments = Array.from({ length: Math.ceil(rows / rowsPerSegment) }, (_, segment) =>
    sharedBytes(Math.min(rowsPerSegment, rows - segment * rowsPerSegment) * rowBytes),
  )
  // Shuffled rows lie far apart, and fewer pages are quicker to look up.
  segments.forEach(preferHugePages)
  return { dtype, shape, rowsPerSegment, segments }
}

/** Copies a tensor into shared memory, as rows along its first axis. */
export function columnFromTensor({ dtype, shape, bytes, quantization }: Tensor): DenseColumn {
  const column = allocateColumn(dtype, shape.slice(1), shape[0])
  let offset = 0
  for (const segment of column.segments) segment.set(bytes.subarray(offset, (offset += segment.length)))
  return { ...column, quantization }
}

/** A view of one row. */
export function columnRow({ dtype, shape, quantization, rowsPerSegment, segments }: DenseColumn, row: number): Tensor {
  const rowBytes = byteCount(dtype, shape)
  const start = (row % rowsPerSegment) * rowBytes
  const segment = segments[Math.floor(row / rowsPerSegment)]
  return new Tensor(dtype, shape, segment.subarray(start, start + rowBytes), quantization)
}
