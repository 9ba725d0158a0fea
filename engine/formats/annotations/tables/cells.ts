import type { BoxSettings } from '../../../dataset/box-options.js'
import type { RawValue } from '../../../dataset/sample.js'
import type { Size } from '../../../media/raster.js'
import { Tensor } from '../../../tensor/tensor.js'
import { parseJson } from '../../table/json.js'
import { isMembers } from '../coco/entry.js'

/** A column, or a member of its structs. */
export type Part = [column: string, member?: string]

/** A cell as lists and objects. A CSV file holds those as text. */
export function plain(value: unknown): unknown {
  if (typeof value === 'string' && /^\s*[[{]/.test(value)) return parseJson(value)
  if (!(value instanceof Tensor)) return value
  const [flat, width] = [value.toArray(), value.shape[1]]
  if (value.shape.length < 2) return flat
  return Array.from({ length: value.shape[0] }, (_, at) => flat.slice(at * width, (at + 1) * width))
}

/** `datasets` stores objects as a struct of lists, and others as a list of structs. */
export function partOf(row: Record<string, RawValue>, [column, member]: Part): unknown {
  const cell = plain(row[column])
  if (member === undefined || cell === null) return cell
  const memberOf = (struct: unknown): unknown =>
    isMembers(struct) && Object.hasOwn(struct, member) ? struct[member] : null
  return Array.isArray(cell) ? cell.map(memberOf) : memberOf(cell)
}

/** One value for each object. */
export function listOfPart(row: Record<string, RawValue>, part: Part): unknown[] {
  const value = partOf(row, part) ?? []
  return Array.isArray(value) ? value : value === '' ? [] : [value]
}

export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'bigint' || (typeof value === 'number' && Number.isFinite(value))
}

/** A row's boxes as they are written, from one part or from four. */
export function writtenBoxes(row: Record<string, RawValue>, parts: Part[]): unknown[] {
  const lists = parts.map((part) => listOfPart(row, part))
  const [first] = lists
  if (parts.length > 1) {
    const boxes = Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, at) =>
      lists.map((list) => list[at]),
    )
    return boxes.filter((box) => !box.every(Number.isNaN))
  }
  return first.length > 0 && !Array.isArray(first[0]) && first[0] !== null ? [first] : first
}

export function isBox(box: unknown): box is (number | bigint)[] {
  return Array.isArray(box) && box.length === 4 && box.every(isNumeric)
}

export type Convention = Required<Pick<BoxSettings, 'format' | 'normalized'>>

/** Left, top, right and bottom. They are scaled by `size` if it is given. */
export function cornersOf(box: (number | bigint)[], format: Convention['format'], size?: Size): number[] {
  const [a, b, c, d] = box.map(Number)
  const corners = {
    xyxy: [a, b, c, d],
    yxyx: [b, a, d, c],
    xywh: [a, b, a + c, b + d],
    cxcywh: [a - c / 2, b - d / 2, a + c / 2, b + d / 2],
  }[format]
  return size ? corners.map((share, at) => share * (at % 2 ? size.height : size.width)) : corners
}
