import type { SampleReader } from '../../dataset/description.js'
import type { Field, RawSample, Value } from '../../dataset/sample.js'
import { formatShape } from '../../errors/wording.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError } from '../../storage/data-errors.js'
import { joinLocation } from '../../storage/location.js'
import { openBytes, readWholeFile } from '../../storage/storage.js'
import { elementReader } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import { stringAt, type StringTable } from '../string-table.js'
import { readNpyHeader } from './npy-header.js'
import { readRows } from './stored-array.js'

export interface NpyFolderState {
  root: string
  keys: StringTable
  /** What every file is held to. */
  field: Field
  labels?: Int32Array
}

export const NPY_FOLDER_READER = import.meta.url

async function readArray(source: ByteSource, field: Field): Promise<Value> {
  const layout = await readNpyHeader(source)
  const { dtype, shape, characters } = layout
  const fits =
    shape.length === field.shape.length && field.shape.every((size, axis) => (size ?? shape[axis]) === shape[axis])
  if (dtype !== field.dtype || characters !== undefined || !fits) {
    const cause = `it is ${characters === undefined ? dtype : 'text'} ${formatShape(shape)}, and others are ${field.dtype} ${formatShape(field.shape)}`
    throw corruptError(source.name, cause, 'Save it as the others are, or leave it out with dataset.exclude.')
  }
  const tensor = Tensor.zeros(dtype, shape)
  await readRows(source, layout, 0, tensor.bytes)
  return shape.length === 0 ? elementReader(dtype, tensor.data)(0) : tensor
}

export function createReader({ root, keys, field, labels }: NpyFolderState): SampleReader {
  const file = (index: number): string => joinLocation(root, stringAt(keys, index))
  const readData = async (path: string): Promise<Value> => {
    const bytes = await readWholeFile(path, root)
    const held = { path, size: bytes.length, modified: 0, revision: '', content: { segments: [bytes] } }
    return readArray(openBytes(held), field)
  }
  return {
    async read(index, fields) {
      const sample: RawSample = {}
      for (const name of fields)
        sample[name] = name === field.name ? await readData(file(index)) : BigInt(labels![index])
      return sample
    },
    extents: (index, fields) => (fields.includes(field.name) ? [{ path: file(index) }] : []),
    key: (index) => stringAt(keys, index),
    file,
  }
}
