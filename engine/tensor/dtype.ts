/** The typed array that stores each dtype. The 16-bit floats are stored as their bits. */
export interface Storage {
  bool: Uint8Array
  bool32: Uint32Array
  uint8: Uint8Array
  uint16: Uint16Array
  uint32: Uint32Array
  uint64: BigUint64Array
  int8: Int8Array
  int16: Int16Array
  int32: Int32Array
  int64: BigInt64Array
  float16: Uint16Array
  bfloat16: Uint16Array
  float32: Float32Array
  float64: Float64Array
  qint8: Int8Array
}

export type DType = keyof Storage
export type TypedArray = Storage[DType]

interface StorageType<T> {
  readonly BYTES_PER_ELEMENT: number
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T
}

export const STORAGE: { readonly [D in DType]: StorageType<Storage[D]> } = {
  bool: Uint8Array,
  bool32: Uint32Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  qint8: Int8Array,
}

export const DTYPES = Object.keys(STORAGE) as DType[]

export function isDType(name: unknown): name is DType {
  return typeof name === 'string' && Object.hasOwn(STORAGE, name)
}

export function itemSize(dtype: DType): number {
  return STORAGE[dtype].BYTES_PER_ELEMENT
}

export function isFloat(dtype: DType): boolean {
  return dtype.includes('float')
}

export function isBool(dtype: DType): boolean {
  return dtype === 'bool' || dtype === 'bool32'
}

export function isInteger(dtype: unknown): boolean {
  return isDType(dtype) && /^u?int/.test(dtype)
}

/** An integer dtype's lowest value, and the one just above its highest, which unlike the highest is an exact double. */
export function integerRange(dtype: DType): [lowest: number, beyond: number] {
  const count = 2 ** (8 * itemSize(dtype))
  return dtype.startsWith('u') ? [0, count] : [-count / 2, count / 2]
}

export function isBigInt(dtype: DType): boolean {
  return dtype === 'int64' || dtype === 'uint64'
}

/** The dtype that a typed array holds when nothing says otherwise. */
export function dtypeOfArray(array: ArrayBufferView): DType | undefined {
  const name = String((array as TypedArray)[Symbol.toStringTag])
    .replace(/^Big|Clamped|Array$/g, '')
    .toLowerCase()
  return isDType(name) ? name : undefined
}
