import type { BoxSettings } from '../../../dataset/box-options.js'
import { openReader, type DatasetDescription } from '../../../dataset/description.js'
import { Encoded, type Field, type RawSample, type RawValue } from '../../../dataset/sample.js'
import { Tensor } from '../../../tensor/tensor.js'
import { derivedIn, pathColumns } from '../../derived/reader.js'
import { columnsOf, fillTemplate } from '../../derived/template.js'
import { questionError } from '../../question.js'
import { appendTo } from '../../splits.js'
import { plain, writtenBoxes, type Part } from './cells.js'
import { NOT_BOXES } from './convention.js'
import { fromRows } from './find-columns.js'
import { GROUPED_READER, type GroupedState } from './grouped-rows.js'
import { LABEL_NAME } from './labels.js'

function isBlank(cell: RawValue): boolean {
  return cell === null || cell === '' || cell === '[]' || Number.isNaN(cell)
}

/** The rows of each image that `dataset.media` names. */
async function rowsByImage(table: DatasetDescription, image: string): Promise<number[][] | undefined> {
  const derived = derivedIn(table)
  const template = derived?.media.find(({ field }) => field === image)?.template
  if (!template) return undefined
  const paths = await openReader(pathColumns(derived)!)
  const rows = new Map<string | number, number[]>()
  for (let row = 0; row < table.length; row++)
    appendTo(rows, fillTemplate(template, await paths.read(row, columnsOf(template))) ?? row, row)
  paths.close?.()
  return [...rows.values()]
}

/** Sorts out the rows with no box, and finds the columns that differ between the rows of one image. */
async function survey(table: DatasetDescription, images: number[][], boxColumn: string, varying: Set<string>) {
  const columns = table.fields.filter(({ kind }) => !['image', 'audio', 'bytes'].includes(kind)).map(({ name }) => name)
  const spelled = (cell: RawValue): unknown =>
    cell instanceof Tensor ? String(cell.data) : typeof cell === 'object' ? JSON.stringify(cell) : cell
  const reader = await openReader(table)
  const groups: number[][] = []
  for (const rows of images) {
    const cells: RawSample[] = []
    for (const row of rows) cells.push(await reader.read(row, columns))
    for (const column of columns) if (new Set(cells.map((row) => spelled(row[column]))).size > 1) varying.add(column)
    groups.push([rows[0], ...rows.filter((_, at) => !isBlank(cells[at][boxColumn]))])
  }
  reader.close?.()
  return groups
}

function asList({ name, classes }: Field): Field {
  return {
    name,
    kind: 'json',
    dtype: null,
    shape: [],
    onRequest: true,
    ...(classes && { innerClasses: { '': classes } }),
  }
}

/** Whether the rows hold a box each, and not a list of them. */
export function haveOneBox(rows: RawSample[], boxes: Part[]): boolean {
  const [[column, member]] = boxes
  const holdsList = (cell: unknown): boolean => Array.isArray(cell) && (boxes.length > 1 || Array.isArray(cell[0]))
  return member === undefined && !fromRows(rows, (row) => [plain(row[column])]).some(holdsList)
}

/** Stops where rows of one box share an image, and cannot be grouped since `dataset.media` does not name it. */
export function checkOwnImages(
  rows: RawSample[],
  image: string,
  boxes: Part[],
  root: string,
  given?: BoxSettings,
): void {
  const written = (row: RawSample): string => String(fromRows([row], (each) => writtenBoxes(each, boxes)))
  const share = ({ [image]: one }: RawSample, { [image]: other }: RawSample): boolean =>
    one instanceof Encoded && other instanceof Encoded && Buffer.compare(one.bytes, other.bytes) === 0
  if (!rows.some((row, at) => rows.slice(0, at).some((other) => share(row, other) && written(row) !== written(other))))
    return
  const offers = [
    { title: 'Keep a sample for each row', dataset: { boxes: { ...given, sampleEachRow: true } } },
    NOT_BOXES,
  ]
  const fix = 'To give an image all of its boxes, open the table itself and name its images in "dataset.media".'
  throw questionError(root, 'several rows give one box each of the same image', offers, fix)
}

/**
 * Makes one sample of the rows that name the same image: a detector would otherwise learn that its other objects are
 * background. Undefined where no two do.
 */
export async function groupByImage(
  splits: Record<string, DatasetDescription>,
  image: string,
  boxes: Part[],
  label?: string,
): Promise<Record<string, DatasetDescription> | undefined> {
  const [[boxColumn]] = boxes
  const tables: { split: string; base: DatasetDescription; images: number[][] }[] = []
  for (const [split, base] of Object.entries(splits)) {
    const images = base.fields.some(({ name }) => name === boxColumn) && (await rowsByImage(base, image))
    if (images) tables.push({ split, base, images })
  }
  if (tables.every(({ base, images }) => images.length === base.length)) return undefined
  const varying = new Set(boxes.map(([column]) => column))
  const groups: number[][][] = []
  for (const { base, images } of tables) groups.push(await survey(base, images, boxColumn, varying))
  const isListed = ({ name, kind }: Field): boolean =>
    varying.has(name) || kind === 'label' || name === label || LABEL_NAME.test(name)
  const grouped = tables.map(({ split, base }, at): [string, DatasetDescription<GroupedState>] => {
    const state = { base, image, groups: groups[at], listed: base.fields.filter(isListed), boxColumn }
    const fields = base.fields.map((field) => (isListed(field) ? asList(field) : field))
    return [split, { ...base, reader: GROUPED_READER, state, fields, length: groups[at].length }]
  })
  return { ...splits, ...Object.fromEntries(grouped) }
}
