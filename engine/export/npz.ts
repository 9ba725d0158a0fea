import { Zip, ZipPassThrough } from 'fflate'
import { collate } from '../collate/collate.js'
import { isScalar } from '../collate/scalar.js'
import type { Value } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { itemSize, type DType } from '../tensor/dtype.js'
import type { Shape } from '../tensor/shape.js'
import { Tensor } from '../tensor/tensor.js'

interface NpyArray {
  descr: string
  shape: Shape
  bytes: Uint8Array
}

/** NumPy lacks these dtypes, so they are saved as the nearest that keeps their values. */
const STAND_INS: Partial<Record<DType, DType>> = { bool32: 'bool', bfloat16: 'float32', qint8: 'float32' }
/** fflate writes no zip64. A little is left for the names and headers. */
const MOST_BYTES = 2 ** 32 - 2 ** 24

function fromTensor(tensor: Tensor): NpyArray {
  const standIn = STAND_INS[tensor.dtype]
  const { dtype, shape, bytes } = standIn ? tensor.cast(standIn) : tensor
  return { descr: `${itemSize(dtype) === 1 ? '|' : '<'}${dtype[0]}${itemSize(dtype)}`, shape, bytes }
}

function fromTexts(texts: string[], shape: Shape): NpyArray {
  const points = texts.map((text) => Uint32Array.from(text, (character) => character.codePointAt(0)!))
  const width = points.reduce((most, { length }) => Math.max(most, length), 1)
  const padded = new Uint32Array(width * texts.length)
  points.forEach((text, row) => padded.set(text, row * width))
  return { descr: `<U${width}`, shape, bytes: new Uint8Array(padded.buffer) }
}

/** NumPy's own bytes type loses trailing zeros, so bytes are uint8 rows, with their lengths beside them. */
function fromBytes(name: string, rows: Uint8Array[]): [string, NpyArray][] {
  const padded = Tensor.zeros('uint8', [rows.length, rows.reduce((most, { length }) => Math.max(most, length), 0)])
  rows.forEach((row, at) => padded.row(at).bytes.set(row))
  return [
    [name, fromTensor(padded)],
    [
      `${name}__lengths`,
      fromTensor(
        Tensor.from(
          'int64',
          rows.map(({ length }) => length),
        ),
      ),
    ],
  ]
}

/** JSON in which a bigint is bare digits, and NaN and the infinities are spelt as Python's `json` reads them. */
function jsonText(value: Value): string {
  if (value instanceof Tensor) return jsonText(value.toArray())
  if (value instanceof Uint8Array) return jsonText([...value])
  if (Array.isArray(value)) return `[${value.map(jsonText).join(',')}]`
  if (typeof value !== 'object' || value === null)
    return typeof value === 'string' ? JSON.stringify(value) : String(value)
  return `{${Object.entries(value)
    .map(([key, inner]) => `${JSON.stringify(key)}:${jsonText(inner)}`)
    .join(',')}}`
}

function arraysOf(name: string, value: Value, lists: ReadonlySet<string>): [string, NpyArray][] {
  if (value instanceof Tensor) return [[name, fromTensor(value)]]
  if (value instanceof Uint8Array) return [[name, fromTensor(Tensor.wrap(value))]]
  if (typeof value === 'string') return [[name, fromTexts([value], [])]]
  if (value === null) return []
  if (typeof value !== 'object')
    return [[name, fromTensor(Tensor.from(typeof value === 'number' ? 'float64' : 'int64', [value], []))]]
  const isTuple = Array.isArray(value) && !lists.has(name) && value.some((part) => part instanceof Tensor)
  if (!Array.isArray(value) || isTuple)
    return Object.entries(value).flatMap(([key, inner]) => arraysOf(`${name}.${key}`, inner, lists))
  if (!lists.has(name) && value.length > 0 && value.every(isScalar)) {
    // As a lone number is, so that a list's dtype does not depend on whether this batch's happen to be whole.
    const hasNumber = value.some((one) => typeof one === 'number')
    return arraysOf(name, hasNumber ? Tensor.from('float64', value) : collate(value), lists)
  }
  const present = value.filter((entry) => entry !== null)
  const missing =
    present.length < value.length
      ? arraysOf(
          `${name}__missing`,
          Tensor.from(
            'bool',
            value.map((entry) => entry === null),
          ),
          lists,
        )
      : []
  if (present.length > 0 && present.every((entry) => entry instanceof Uint8Array)) {
    return [
      ...fromBytes(
        name,
        value.map((entry) => (entry ?? new Uint8Array()) as Uint8Array),
      ),
      ...missing,
    ]
  }
  const isText = !lists.has(name) && present.every((entry) => typeof entry === 'string')
  return [
    [
      name,
      fromTexts(
        value.map((entry) => (isText ? ((entry ?? '') as string) : jsonText(entry))),
        [value.length],
      ),
    ],
    ...missing,
  ]
}

function npyHeader({ descr, shape }: NpyArray): Buffer {
  const fields = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape.map((size) => `${size},`).join(' ')}), }`
  const text = `${fields.padEnd(Math.ceil((fields.length + 11) / 64) * 64 - 11)}\n`
  const length = Uint8Array.of(text.length & 0xff, text.length >> 8)
  return Buffer.concat([Buffer.from('\x93NUMPY\x01\x00', 'latin1'), length, Buffer.from(text)])
}

/**
 * A batch as the chunks of an uncompressed npz file, which NumPy loads without pickling. The chunks are views of the
 * batch. Nested names are joined by dots, and `jsonFields` are saved as one JSON text for each sample.
 */
export function encodeNpz(values: Record<string, unknown>, jsonFields: readonly string[] = []): Uint8Array[] {
  const arrays = Object.entries(values).flatMap(([name, value]) => arraysOf(name, value as Value, new Set(jsonFields)))
  if (arrays.reduce((sum, [, { bytes }]) => sum + bytes.length, 0) > MOST_BYTES) {
    throw new BatchscopeError('LIMIT_EXCEEDED', 'A batch of 4 GiB or more cannot be saved.\nLower "batchSize".')
  }
  const chunks: Uint8Array[] = []
  const zip = new Zip((error, chunk) => {
    if (error) throw error
    chunks.push(chunk)
  })
  for (const [name, array] of arrays) {
    // A fixed date, so that equal batches give equal files.
    const member = Object.assign(new ZipPassThrough(`${name}.npy`), { mtime: new Date(1980, 0, 1) })
    zip.add(member)
    member.push(npyHeader(array))
    member.push(array.bytes, true)
  }
  zip.end()
  return chunks
}
