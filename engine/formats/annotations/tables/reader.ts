import { spelledAs } from '../../../dataset/as-written.js'
import { openReader, type DatasetDescription, type SampleReader } from '../../../dataset/description.js'
import { Encoded, type Field, type RawSample, type RawValue } from '../../../dataset/sample.js'
import { BatchscopeError } from '../../../errors/errors.js'
import { sizeToScaleTo } from '../../../media/annotated.js'
import { probeImage } from '../../../media/image.js'
import type { Size } from '../../../media/raster.js'
import type { DType } from '../../../tensor/dtype.js'
import { Tensor } from '../../../tensor/tensor.js'
import { quoted } from '../faults.js'
import { declaredSize } from '../objects.js'
import { cornersOf, isBox, isNumeric, listOfPart, writtenBoxes, type Convention, type Part } from './cells.js'

/** A table whose columns hold the objects of one of its images. */
export interface BoxTableState extends Convention {
  base: DatasetDescription
  image: Field
  boxes: Part[]
  /** The other fields with a value for each object. */
  values: Map<string, { part: Part; dtype: DType }>
  /** The label of each class, where the table holds names or the config numbers them anew. */
  labels?: Map<string, number>
  /** Whether the columns `width` and `height` give the size that the boxes are in, and whether they are scaled from it. */
  sized: boolean
  scales: boolean
}

export const BOX_TABLE_READER = import.meta.url

const SIDES = ['width', 'height']

export function boxTableIn({ reader, state }: DatasetDescription): BoxTableState | undefined {
  return reader === BOX_TABLE_READER ? (state as BoxTableState) : undefined
}

export function sizeOfImage(value: RawValue, { upright }: Field): Size {
  if (value instanceof Encoded) return probeImage(value.bytes, upright ? 'apply' : 'ignore')
  if (value instanceof Tensor) return { width: value.shape.at(-1)!, height: value.shape.at(-2)! }
  throw new BatchscopeError('VALUE_MISSING', 'The boxes have no image.\nAdd it, or exclude the sample.')
}

/** The base's fields that a field is made from. */
export function columnsFor(
  { image, boxes, values, normalized, sized, scales }: BoxTableState,
  field: string,
): string[] {
  const columns = boxes.map(([column]) => column)
  if (field === 'boxes') return [...columns, ...(normalized || scales ? [image.name] : []), ...(scales ? SIDES : [])]
  if (field === image.name && sized) return [field, ...SIDES]
  return values.has(field) ? [...columns, values.get(field)!.part[0]] : [field]
}

export async function createReader(state: BoxTableState): Promise<SampleReader> {
  const { image, values, labels, format, normalized, sized, scales } = state
  const base = await openReader(state.base)
  const malformed = (index: number, part: Part, problem: string): BatchscopeError => {
    const message = `Cannot read the objects of ${base.key(index)}: in "${part.join('.')}", ${problem}.`
    return new BatchscopeError('DATA_CORRUPT', `${message}\nMend the row, or exclude it.`, { path: base.file?.(index) })
  }

  /** The size that a row declares, and the one that its boxes are delivered in. */
  function sizesOf(row: RawSample): [declared: Size, used: Size] | undefined {
    const [sides, file] = [sized ? declaredSize(Number(row.width), Number(row.height)) : undefined, row[image.name]]
    if (!sides) return undefined
    const declared = { width: sides[0], height: sides[1] }
    return [declared, scales && file instanceof Encoded ? sizeToScaleTo(file.bytes, declared) : declared]
  }

  function scaleOf(row: RawSample): Size | undefined {
    if (normalized) return sizeOfImage(row[image.name], image)
    const [from, to] = (scales && sizesOf(row)) || []
    return from && to && { width: to.width / from.width, height: to.height / from.height }
  }

  function boxesOf(row: RawSample, index: number): Tensor {
    const written = writtenBoxes(row, state.boxes)
    const size = written.length > 0 ? scaleOf(row) : undefined
    const corners = written.flatMap((box, at) => {
      if (isBox(box)) return cornersOf(box, format, size)
      throw malformed(index, state.boxes[0], `box ${at + 1} is ${quoted(box)}, and not four numbers`)
    })
    return Tensor.from('float32', corners, [written.length, 4])
  }

  function valuesOf(row: RawSample, index: number, field: string): Tensor {
    const { part, dtype } = values.get(field)!
    const [list, count] = [listOfPart(row, part), writtenBoxes(row, state.boxes).length]
    if (list.length !== count) throw malformed(index, part, `there are ${list.length} values for ${count} boxes`)
    const numbers = list.map((given, at) => {
      const value = field === 'labels' && labels ? labels.get(String(given)) : given
      if (typeof value === 'boolean') return Number(value)
      if (isNumeric(value) && (dtype === 'float32' || Number.isInteger(Number(value)))) return value
      throw malformed(index, part, `object ${at + 1} has ${quoted(given)}`)
    })
    return Tensor.from(dtype, numbers)
  }

  function valueOf(row: RawSample, index: number, field: string): RawValue {
    if (field === 'boxes') return boxesOf(row, index)
    if (values.has(field)) return valuesOf(row, index, field)
    const value = row[field]
    if (field !== image.name || !(value instanceof Encoded)) return value
    return new Encoded('image', value.bytes, sizesOf(row)?.[1] ?? (image.upright && 'upright'))
  }

  return {
    async read(index, fields) {
      const row = await base.read(index, [...new Set(fields.flatMap((field) => columnsFor(state, field)))])
      return spelledAs(row, Object.fromEntries(fields.map((field) => [field, valueOf(row, index, field)])))
    },
    extents: (index, fields) =>
      base.extents?.(index, [...new Set(fields.flatMap((field) => columnsFor(state, field)))]) ?? [],
    readStored: base.readStored?.bind(base),
    key: (index) => base.key(index),
    file: base.file?.bind(base),
    close: () => base.close?.(),
  }
}
