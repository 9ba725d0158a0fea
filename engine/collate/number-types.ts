import { isRecord } from '../dataset/user-module.js'
import { BatchscopeError } from '../errors/errors.js'
import type { DType } from '../tensor/dtype.js'
import { Tensor } from '../tensor/tensor.js'
import { holds } from './scalar.js'

/** What collation makes of JavaScript's numbers, by whether a batch of them happens to be whole. */
const GUESSED: DType[] = ['int64', 'float64']

function holdsExactly(dtype: DType, tensor: Tensor): boolean {
  return tensor
    .toArray()
    .every(
      (value) =>
        holds(dtype, value) && (typeof value !== 'bigint' || dtype !== 'float64' || BigInt(Number(value)) === value),
    )
}

/** Keeps each column of numbers in the dtype that it had in the first batch. */
export class NumberTypes {
  /** Whether no batch has been seen yet. */
  isEmpty = true
  private readonly dtypes = new Map<string, DType>()

  steady<Batch>(batch: Batch): Batch {
    this.isEmpty = false
    return this.visit(batch, []) as Batch
  }

  private visit(value: unknown, path: string[]): unknown {
    if (value instanceof Tensor) return value.shape.length === 1 ? this.column(value as Tensor, path) : value
    if (Array.isArray(value)) return value.map((inner, at) => this.visit(inner, [...path, String(at)]))
    if (!isRecord(value)) return value
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, this.visit(inner, [...path, name])]))
  }

  private column(tensor: Tensor, path: string[]): Tensor {
    const field = path.join('.') || 'value'
    const first = this.dtypes.get(field) ?? tensor.dtype
    this.dtypes.set(field, first)
    if (first === tensor.dtype || !(GUESSED.includes(first) || GUESSED.includes(tensor.dtype))) return tensor
    if (holdsExactly(first, tensor)) return tensor.cast(first)
    throw new BatchscopeError(
      'DTYPE_MISMATCH',
      `Field "${field}" was ${first} in the first batch, and now needs ${tensor.dtype}: JavaScript cannot tell 1 from 1.0.\n` +
        'Give its dtype: in the dataset\'s "fields", with a "cast" as its last op, or by making each number a tensor, ' +
        'as Tensor.from("float64", [x], []) does.',
      { field, stage: 'collate' },
    )
  }
}
