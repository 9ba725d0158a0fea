import { BatchscopeError } from '../errors/errors.js'
import { suggest } from '../errors/wording.js'
import { DTYPES, dtypeOfArray, isDType, itemSize, STORAGE, type DType, type Storage, type TypedArray } from './dtype.js'
import { elementReader, elementWriter, type Scalar } from './elements.js'
import { roundHalfEven } from './half.js'
import { byteCount, elementCount, type Shape } from './shape.js'

/** A `qint8` value q stands for (q − zeroPoint) × scale. */
export interface Quantization {
  scale: number
  zeroPoint: number
}

/** A typed array whose type forbids writing. */
export type ReadonlyView<T extends TypedArray> = Omit<
  T,
  'set' | 'fill' | 'sort' | 'reverse' | 'copyWithin' | number
> & {
  readonly [position: number]: T[number]
}

const BOOL_STORAGE: Partial<Record<DType, DType>> = { bool: 'uint8', bool32: 'uint32' }

if (new Uint8Array(Uint16Array.of(1).buffer)[0] !== 1) {
  throw new Error('Batchscope keeps tensors little-endian, and does not run on a big-endian processor.')
}

function checkDType(dtype: DType): void {
  if (isDType(dtype)) return
  throw new BatchscopeError('DTYPE_MISMATCH', `Unknown dtype "${String(dtype)}". ${suggest(String(dtype), DTYPES)}`)
}

/** Little-endian bytes in row-major order, with a dtype and a shape. */
export class Tensor<D extends DType = DType> {
  /** The tensor's memory, not a copy. */
  readonly bytes: Uint8Array

  /** Wraps `bytes` without a copy, unless they are not aligned for the dtype. */
  constructor(
    readonly dtype: D,
    readonly shape: Shape,
    bytes: ArrayBufferView,
    readonly quantization?: Quantization,
  ) {
    checkDType(dtype)
    const expected = byteCount(dtype, shape)
    if (bytes.byteLength !== expected) {
      throw new BatchscopeError(
        'SHAPE_INVALID',
        `A ${dtype} tensor of shape [${shape.join(', ')}] takes ${expected} bytes, but ${bytes.byteLength} were given.`,
      )
    }
    if ((dtype === 'qint8') !== (quantization !== undefined) || (quantization && !(quantization.scale > 0))) {
      throw new BatchscopeError(
        'DTYPE_MISMATCH',
        'A qint8 tensor, and no other, takes { scale, zeroPoint }, with scale above 0.',
      )
    }
    const view = new Uint8Array(bytes.buffer, bytes.byteOffset, expected)
    this.bytes = bytes.byteOffset % itemSize(dtype) === 0 ? view : view.slice()
  }

  static zeros<D extends DType>(dtype: D, shape: Shape, quantization?: Quantization): Tensor<D> {
    checkDType(dtype)
    return new Tensor(dtype, shape, new Uint8Array(byteCount(dtype, shape)), quantization)
  }

  /** Copies values into a new tensor, one-dimensional unless `shape` is given. For qint8 they are the stored integers. */
  static from<D extends DType>(
    dtype: D,
    values: ArrayLike<Scalar>,
    shape?: Shape,
    quantization?: Quantization,
  ): Tensor<D> {
    if (typeof values[0] === 'object' && values[0] !== null) {
      throw new BatchscopeError(
        'SHAPE_INVALID',
        'Tensor.from takes a flat list.\nFlatten the values, and give the shape after them.',
      )
    }
    const flat = Tensor.zeros(dtype, [values.length], quantization)
    const write = elementWriter(dtype, flat.data)
    for (let position = 0; position < values.length; position++) write(position, values[position])
    return shape ? flat.reshape(shape) : flat
  }

  /** Wraps a typed array without a copy. */
  static wrap(array: TypedArray, shape: Shape = [array.length]): Tensor {
    const dtype = dtypeOfArray(array)
    if (!dtype)
      throw new BatchscopeError('DTYPE_MISMATCH', 'Tensor.wrap takes a typed array. Use Tensor.from for other values.')
    return new Tensor(dtype, shape, array)
  }

  /** The number of elements. */
  get size(): number {
    return this.bytes.length / itemSize(this.dtype)
  }

  /** A writable view of what is stored: float16 and bfloat16 show their bits. */
  get data(): Storage[D] {
    return new STORAGE[this.dtype](this.bytes.buffer, this.bytes.byteOffset, this.size)
  }

  /** A read-only view with no copy. `dtype` must be the tensor's own or, for a bool, its storage type. */
  view<As extends DType>(dtype: As): ReadonlyView<Storage[As]> {
    return this.writableView(dtype)
  }

  writableView<As extends DType>(dtype: As): Storage[As] {
    const allowed: (DType | undefined)[] = [this.dtype, BOOL_STORAGE[this.dtype]]
    if (!allowed.includes(dtype)) {
      throw new BatchscopeError(
        'DTYPE_MISMATCH',
        `Cannot view a ${this.dtype} tensor as ${dtype}.\nView it as ${this.dtype}, or convert it with cast("${dtype}").`,
      )
    }
    return new STORAGE[dtype](this.bytes.buffer, this.bytes.byteOffset, this.size)
  }

  /** A flat copy of the values: bigints for 64-bit integers, booleans for bool, stored integers for qint8. */
  toArray(): Scalar[] {
    const read = elementReader(this.dtype, this.data)
    return Array.from({ length: this.size }, (_, position) => read(position))
  }

  /** A copy with memory of its own. */
  clone(): Tensor<D> {
    return new Tensor(this.dtype, this.shape, this.bytes.slice(), this.quantization)
  }

  /** A view of the same bytes. */
  reshape(shape: Shape): Tensor<D> {
    return new Tensor(this.dtype, shape, this.bytes, this.quantization)
  }

  /** A view of one entry along the first axis. */
  row(index: number): Tensor<D> {
    const [rows = 0, ...rest] = this.shape
    if (!Number.isInteger(index) || index < 0 || index >= rows) {
      throw new BatchscopeError('INDEX_OUT_OF_RANGE', `Row ${index} is out of range for a tensor of ${rows} rows.`)
    }
    const stride = elementCount(rest) * itemSize(this.dtype)
    return new Tensor(this.dtype, rest, this.bytes.subarray(index * stride, (index + 1) * stride), this.quantization)
  }

  /** Converts the values into a new tensor, as NumPy's `astype` does. Casting to qint8 quantises, and saturates. */
  cast<To extends DType>(dtype: To, quantization?: Quantization): Tensor<To> {
    const result = Tensor.zeros(dtype, this.shape, quantization)
    const stored = elementReader(this.dtype, this.data)
    const own = this.quantization
    const read = own ? (position: number): Scalar => (Number(stored(position)) - own.zeroPoint) * own.scale : stored
    const write = elementWriter(dtype, result.data)
    for (let position = 0, { size } = this; position < size; position++) {
      write(position, quantization ? quantise(Number(read(position)), quantization) : read(position))
    }
    return result
  }

  dequantize(): Tensor<'float32'> {
    if (this.quantization) return this.cast('float32')
    throw new BatchscopeError(
      'DTYPE_MISMATCH',
      `Only a qint8 tensor can be dequantised, and this one is ${this.dtype}.\nUse cast("float32").`,
    )
  }
}

function quantise(value: number, { scale, zeroPoint }: Quantization): number {
  return Math.max(-128, Math.min(127, roundHalfEven(value / scale) + zeroPoint))
}

/** A tensor whose bytes lie in a ring file. */
export class RingTensor {
  constructor(
    readonly dtype: DType,
    readonly shape: Shape,
    readonly offset: number,
    readonly quantization?: Quantization,
  ) {}

  get byteLength(): number {
    return byteCount(this.dtype, this.shape)
  }
}
