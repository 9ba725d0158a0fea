import { plural } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import type { DType } from '../../tensor/dtype.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError } from '../../storage/data-errors.js'
import { checkLayout, type ArrayLayout } from './stored-array.js'

const DTYPES: Partial<Record<number, DType>> = {
  0x08: 'uint8',
  0x09: 'int8',
  0x0b: 'int16',
  0x0c: 'int32',
  0x0d: 'float32',
  0x0e: 'float64',
}

/** Two zero bytes, a type, a count of dimensions, then each size. Everything is big-endian. */
export async function readIdxHeader(source: ByteSource): Promise<ArrayLayout> {
  const [first, second, type, dimensions] = await source.read(0, 4)
  const dtype = DTYPES[type]
  if (first !== 0 || second !== 0 || !dtype || dimensions === 0)
    throw corruptError(source.name, 'it does not start as an IDX file does')
  const sizes = asBuffer(await source.read(4, 4 * dimensions))
  const shape = Array.from({ length: dimensions }, (_, axis) => sizes.readUInt32BE(4 * axis))
  const layout = { offset: 4 + sizes.length, dtype, shape, bigEndian: true }
  const spare = source.size - layout.offset - checkLayout(source.name, layout, source.size - layout.offset)
  if (spare > 0) throw corruptError(source.name, `it holds ${plural(spare, 'byte')} more than its header describes`)
  return layout
}
