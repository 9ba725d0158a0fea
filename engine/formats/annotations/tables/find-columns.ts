import { openReader, type DatasetDescription } from '../../../dataset/description.js'
import { readFields } from '../../../dataset/read-fields.js'
import { wordsOf, type Field, type RawSample } from '../../../dataset/sample.js'
import { BatchscopeError } from '../../../errors/errors.js'
import { isMembers } from '../coco/entry.js'
import { isBox, listOfPart, plain, writtenBoxes, type Part } from './cells.js'

const ROWS_SEEN = 64
const BOX_WORD = /^(b?box(es)?|bndbox|rects?)$/
const CORNER_NAMES = [
  ['xmin', 'ymin', 'xmax', 'ymax'],
  ['left', 'top', 'right', 'bottom'],
]
/** These may be a box's numbers, or something else. */
const UNSURE_NAMES = [
  ['x1', 'y1', 'x2', 'y2'],
  ['x', 'y', 'w', 'h'],
  ['x', 'y', 'width', 'height'],
  ['left', 'top', 'width', 'height'],
]

/** The first rows of a split, without the cells that cannot be read. */
export async function firstRows(description: DatasetDescription, names: string[]): Promise<RawSample[]> {
  const reader = await openReader(description)
  const rows: RawSample[] = []
  for (let index = 0; index < Math.min(description.length, ROWS_SEEN); index++) {
    const values = await readFields(reader, index, names)
    rows.push(
      Object.fromEntries(values.map((value, at) => [names[at], value instanceof BatchscopeError ? null : value])),
    )
  }
  reader.close?.()
  return rows
}

/** What `read` gives for each row, less those whose text only looks like JSON. */
export function fromRows<Item>(rows: RawSample[], read: (row: RawSample) => Item[]): Item[] {
  return rows.flatMap((row) => {
    try {
      return read(row)
    } catch (error) {
      if (error instanceof BatchscopeError) return []
      throw error
    }
  })
}

function namedAsBoxes(name: string): boolean {
  return wordsOf(name).some((word) => BOX_WORD.test(word))
}

function squeezed(name: string): string {
  return name.toLowerCase().replace(/b?box|[-_ ]/g, '')
}

/** Whether a field may hold boxes or a side of them, as far as its name and kind tell. */
export function mayHoldBoxes({ name, kind }: Field): boolean {
  if (kind === 'image' || kind === 'audio' || kind === 'bytes') return false
  const isSide = [...CORNER_NAMES, ...UNSURE_NAMES].some(([first]) => first === squeezed(name))
  return kind === 'json' || isSide || namedAsBoxes(name) || /^(objects|annotations)$/i.test(name)
}

/** Each column, and each member that its structs have. */
export function partsIn(rows: RawSample[], columns: string[]): Part[] {
  return columns.flatMap((column): Part[] => {
    const structs = fromRows(rows, (row) => [plain(row[column])].flat().filter(isMembers))
    const members = new Set(structs.flatMap((struct) => Object.keys(struct)))
    return members.size > 0 ? [...members].map((member) => [column, member]) : [[column]]
  })
}

export function nameOfPart(part: Part): string {
  return part.at(-1)!
}

export function areCorners(parts: Part[]): boolean {
  return CORNER_NAMES.some((names) => names.join() === parts.map((part) => squeezed(nameOfPart(part))).join())
}

/** The parts that are named as boxes and hold some, or none so far, and the sets of four that are named as their sides. */
export function findBoxes(rows: RawSample[], parts: Part[]): Part[][] {
  const whole = parts.filter((part) => namedAsBoxes(nameOfPart(part))).map((part) => [part])
  const owners = [...new Set(parts.map((part) => (part.length > 1 ? part[0] : undefined)))]
  const sides = owners.flatMap((owner) => {
    const own = parts.filter((part) => (part.length > 1 ? part[0] : undefined) === owner)
    const sets = [...CORNER_NAMES, ...UNSURE_NAMES].map((names) =>
      names.flatMap((name) => own.filter((part) => squeezed(nameOfPart(part)) === name).slice(-1)),
    )
    const areLandmarks = own.some((part) => squeezed(nameOfPart(part)) === 'x3')
    return areLandmarks ? [] : sets.filter(({ length }) => length === 4).slice(0, 1)
  })
  return [...whole, ...sides].filter((candidate) => {
    const boxes = fromRows(rows, (row) => writtenBoxes(row, candidate))
    return boxes.length > 0 ? boxes.some(isBox) : /^b?box(es)?$/i.test(nameOfPart(candidate[0]))
  })
}

/** The parts with a value for each box, in all but the odd malformed row. Beside a struct, only its own members count. */
export function parallelParts(rows: RawSample[], parts: Part[], boxes: Part[]): Part[] {
  const [column, member] = boxes[0]
  return parts.filter((part) => {
    if (boxes.some((own) => own.join() === part.join())) return false
    if (
      member !== undefined
        ? part[0] !== column
        : part.length > 1 || !fromRows(rows, (row) => [plain(row[part[0]])]).some(Array.isArray)
    )
      return false
    const fits = fromRows(rows, (row) => {
      const values = listOfPart(row, part)
      return [values.length === writtenBoxes(row, boxes).length && values.every((value) => typeof value !== 'object')]
    })
    return fits.filter(Boolean).length > fits.length / 2
  })
}
