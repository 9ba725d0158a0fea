import type { Value } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import type { OutputField } from '../ops/pipeline/op.js'
import { idTensor } from '../ops/text/sequence.js'
import { copyBytes } from '../runtime/memory.js'
import { itemSize } from '../tensor/dtype.js'
import { elementBytes, filledTensor } from '../tensor/padding.js'
import { Tensor } from '../tensor/tensor.js'
import { ignoredLabel } from './pad.js'
import { commonShape, type Origin } from './stack.js'

function refusal(origin: Origin, position: number, problem: string): BatchscopeError {
  const { field } = origin
  const message = `Cannot pack field "${field}": ${origin.sample(position)} ${problem}`
  return new BatchscopeError('COLLATE_FAILED', message, { field, stage: 'collate' })
}

function sequencesOf(values: readonly Value[], origin: Origin): Tensor[] {
  return values.map((value, position) => {
    if (value instanceof Tensor && value.shape.length === 1) return value
    throw refusal(origin, position, 'is no sequence of numbers.\nLeave the field out with "dataset.fields".')
  })
}

/** Where the samples of one batch lie in its rows. `pack_samples` in Python is its twin. */
export class PackedRows {
  private readonly lengths: number[]
  private readonly rows: number[] = []
  /** Each sample's first element, counted through all rows. */
  private readonly starts: number[] = []
  private readonly shape: number[]

  /** `planned` is each sample's row. One that all its samples have left is closed up. */
  constructor(lead: readonly Value[], planned: readonly number[], length: number, origin: Origin) {
    this.lengths = sequencesOf(lead, origin).map(({ size }) => size)
    let [row, used] = [-1, 0]
    this.lengths.forEach((size, position) => {
      if (planned[position] !== planned[position - 1]) [row, used] = [row + 1, 0]
      if (used + size > length) {
        const problem = `does not fit in its row of ${length} tokens.\nPacking needs the same length in every epoch: remove the ops that draw.`
        throw refusal(origin, position, problem)
      }
      this.rows.push(row)
      this.starts.push(row * length + used)
      used += size
    })
    this.shape = [row + 1, length]
  }

  /** One field's entries of the batch. */
  collate(field: OutputField, values: readonly Value[], padValue: number, origin: Origin): Record<string, Tensor> {
    const tensors = sequencesOf(values, origin)
    commonShape(tensors, origin, [0])
    const odd = tensors.findIndex(({ size }, position) => size !== this.lengths[position])
    if (odd >= 0) {
      const problem = `has ${tensors[odd].size} values for ${this.lengths[odd]} tokens.\nLeave the field out with "dataset.fields".`
      throw refusal(origin, odd, problem)
    }
    // Given a mask, a model of `transformers` would attend across the boundaries that `position_ids` mark.
    if (field.name === 'attention_mask') {
      const padded = tensors.findIndex(({ data }) => data.some((value) => !value))
      if (padded >= 0) throw refusal(origin, padded, 'is padded already.\nTokenise it with no padding.')
      return {}
    }
    const packed = this.laidOut(tensors, padValue)
    if (field.role === 'labels') {
      // A sample's first label would be predicted from the sample before it.
      const ignored = elementBytes(packed, ignoredLabel(padValue))
      this.starts.forEach((start, at) => this.lengths[at] > 0 && packed.bytes.set(ignored, start * ignored.length))
    }
    return { [field.name]: packed, ...(field.packed === 'leads' && this.record(field.name)) }
  }

  private laidOut(tensors: readonly Tensor[], padValue: number): Tensor {
    const packed = filledTensor(tensors[0], this.shape, padValue)
    tensors.forEach(({ bytes, dtype }, position) =>
      copyBytes(packed.bytes, this.starts[position] * itemSize(dtype), bytes),
    )
    return packed
  }

  private record(name: string): Record<string, Tensor> {
    const [positions, mask] = [Tensor.zeros('int64', this.shape), Tensor.zeros('bool', this.shape)]
    const counting = idTensor(Array.from({ length: this.shape[1] }, (_, at) => at)).bytes
    this.starts.forEach((start, position) => {
      positions.bytes.set(counting.subarray(0, 8 * this.lengths[position]), 8 * start)
      mask.bytes.fill(1, start, start + this.lengths[position])
    })
    return {
      position_ids: positions,
      [`${name}__mask`]: mask,
      [`${name}__lengths`]: idTensor(this.lengths),
      __row__: idTensor(this.rows),
    }
  }
}
