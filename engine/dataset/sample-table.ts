import { BatchscopeError } from '../errors/errors.js'
import { alignUp, asBuffer, copyBytes, SEGMENT_BYTES, sharedArray, sharedBytes } from '../runtime/memory.js'
import { DTYPES } from '../tensor/dtype.js'
import { Tensor } from '../tensor/tensor.js'
import type { Value } from './sample.js'

const FIRST_SEGMENT_BYTES = 2 ** 16
/** How a stored tensor is handed back. */
const FORMS = ['tensor', 'scalar', 'text', 'bytes'] as const
type Form = (typeof FORMS)[number]

/** Values in shared segments, and shared tables that say where each lies and what it is. */
export interface SampleTable {
  segments: Uint8Array[]
  /** Where each value's record starts in `records`. The last entry ends the last record. */
  starts: Float64Array
  /** For each value: segment, offset, size, form, dtype, scale, zero point, and then its shape. */
  records: Float64Array
}

export interface Stored {
  form: Form
  tensor: Tensor
}

export function toStored(value: Value | undefined, where: string): Stored {
  if (value instanceof Tensor) return { form: 'tensor', tensor: value }
  if (value instanceof Uint8Array) return { form: 'bytes', tensor: Tensor.wrap(value) }
  if (typeof value === 'string') return { form: 'text', tensor: Tensor.wrap(Buffer.from(value)) }
  if (typeof value === 'object' || value === undefined) {
    const message = `${where} is ${value ? 'nested' : 'missing'}.\nGive every sample the same fields, each a tensor, number, string or Buffer.`
    throw new BatchscopeError('NOT_SERIALISABLE', message)
  }
  const dtype = typeof value === 'boolean' ? 'bool' : typeof value === 'bigint' ? 'int64' : 'float64'
  return { form: 'scalar', tensor: Tensor.from(dtype, [value], []) }
}

export class SampleTableWriter {
  private readonly segments: Uint8Array[] = []
  private readonly starts = [0]
  private readonly records: number[] = []
  private used = 0

  constructor(private readonly segmentBytes = SEGMENT_BYTES) {}

  add({ form, tensor: { bytes, dtype, shape, quantization } }: Stored): void {
    const last = this.segments.at(-1)
    if (!last || this.used + bytes.length > last.length) {
      const doubled = Math.min(this.segmentBytes, last ? 2 * last.length : FIRST_SEGMENT_BYTES)
      this.segments.push(sharedBytes(Math.max(doubled, alignUp(bytes.length))))
      this.used = 0
    }
    copyBytes(this.segments.at(-1)!, this.used, bytes)
    const { scale = 0, zeroPoint = 0 } = quantization ?? {}
    const place = [this.segments.length - 1, this.used, bytes.length]
    this.starts.push(
      this.records.push(...place, FORMS.indexOf(form), DTYPES.indexOf(dtype), scale, zeroPoint, ...shape),
    )
    this.used = alignUp(this.used + bytes.length)
  }

  finish(): SampleTable {
    const { segments, starts, records } = this
    return { segments, starts: sharedArray(Float64Array, starts), records: sharedArray(Float64Array, records) }
  }
}

/** The value that was added `number`-th. A tensor is a view. */
export function storedValue({ segments, starts, records }: SampleTable, number: number): Value {
  const [segment, offset, size, form, dtype, scale, zeroPoint, ...shape] = records.subarray(
    starts[number],
    starts[number + 1],
  )
  const bytes = segments[segment].subarray(offset, offset + size)
  if (FORMS[form] === 'bytes') return asBuffer(bytes)
  if (FORMS[form] === 'text') return asBuffer(bytes).toString()
  const tensor = new Tensor(DTYPES[dtype], shape, bytes, scale > 0 ? { scale, zeroPoint } : undefined)
  return FORMS[form] === 'scalar' ? tensor.toArray()[0] : tensor
}
