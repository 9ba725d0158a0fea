import { BatchscopeError } from '../errors/errors.js'
import { formatShape, suggest } from '../errors/wording.js'
import type { TypedArray } from '../tensor/dtype.js'
import { Tensor } from '../tensor/tensor.js'
import { describeColumns } from './column-reader.js'
import { asRecord, Dataset } from './dataset.js'
import { columnFromTensor } from './dense-column.js'
import type { Field } from './sample.js'
import { fromUser } from './user-module.js'

export interface InMemoryOptions {
  /** Fields that hold `[C, H, W]` images. `normalize` divides their uint8 levels by 255 first. */
  images?: readonly string[]
}

export function checkImageNames(images: readonly string[], names: string[]): void {
  const unknown = images.find((name) => !names.includes(name))
  if (unknown === undefined) return
  throw new BatchscopeError('USAGE', `"images" names "${unknown}", which is not a field.\n${suggest(unknown, names)}`)
}

type Column = Tensor | TypedArray

/** Rows along the first axis of some tensors, which it copies once into shared memory. */
export class TensorDataset extends Dataset {
  constructor(tensors: Record<string, Column> | readonly Column[], { images = [] }: InMemoryOptions = {}) {
    const columns = Object.entries(asRecord(fromUser(tensors)))
    const [firstName, first] = columns.at(0) ?? []
    const length = first instanceof Tensor ? first.shape[0] : 0
    const fields = columns.map(([name, tensor]): Field => {
      if (!(tensor instanceof Tensor) || tensor.shape.length === 0) {
        throw new BatchscopeError(
          'SHAPE_INVALID',
          `Field "${name}" has no rows.\nGive a tensor or typed array with at least one axis.`,
        )
      }
      if (tensor.shape[0] !== length) {
        const message = `Field "${name}" is ${formatShape(tensor.shape)}, and "${firstName}" has ${length} rows.\nGive every field the same first axis.`
        throw new BatchscopeError('SHAPE_INVALID', message)
      }
      return {
        name,
        kind: images.includes(name) ? 'image' : 'tensor',
        dtype: tensor.dtype,
        shape: tensor.shape.slice(1),
      }
    })
    checkImageNames(
      images,
      fields.map(({ name }) => name),
    )
    super(
      describeColumns(
        fields,
        columns.map(([, tensor]) => columnFromTensor(tensor as Tensor)),
        length,
      ),
    )
  }
}
