import type { DatasetDescription } from '../../../dataset/description.js'
import type { Field, RawSample } from '../../../dataset/sample.js'
import { listOf, suggest } from '../../../errors/wording.js'
import type { DType } from '../../../tensor/dtype.js'
import type { IndexContext, IndexedData } from '../../format.js'
import { questionError } from '../../question.js'
import { invalidSetting } from '../../table/plan.js'
import { boxesField, flagField, labelsField } from '../fields.js'
import { listOfPart, type Part } from './cells.js'
import { conventionOf, NOT_BOXES, spellParts } from './convention.js'
import { findBoxes, firstRows, fromRows, mayHoldBoxes, nameOfPart, parallelParts, partsIn } from './find-columns.js'
import { checkOwnImages, groupByImage, haveOneBox } from './group-by-image.js'
import { groupedIn } from './grouped-rows.js'
import { LABEL_NAME, objectClasses } from './labels.js'
import { BOX_TABLE_READER, type BoxTableState } from './reader.js'

type Context = Pick<IndexContext, 'root' | 'options' | 'warn'>
type Made = { field: Field; part: Part }

const FLAG_NAME = /^(is_?crowd|difficult)$/i

function partNamed(setting: string, name: string, parts: Part[]): Part {
  const names = parts.map((part) => part.join('.'))
  if (names.includes(name)) return parts[names.indexOf(name)]
  throw invalidSetting(`boxes.${setting}`, `names "${name}", and there is no such column.\n${suggest(name, names)}`)
}

function chooseBoxes(rows: RawSample[], parts: Part[], { root, options, warn }: Context): Part[] | undefined {
  const { boxes: given, fields } = options
  const found = findBoxes(rows, parts)
  const names = (candidates: Part[][]): string => listOf(candidates.map((each) => `"${String(spellParts(each))}"`))
  if (given && given.column) {
    const own = [given.column].flat().map((name) => partNamed('column', name, parts))
    const others = found.filter((each) => String(each) !== String(own))
    if (others.length > 0) warn(`Only ${names([own])} follows the image, and ${names(others)} stays as it is.`)
    return own
  }
  if (given && found.length === 0)
    throw invalidSetting('boxes', 'is set, and no column looks like boxes.\nName one in its "column".')
  const loaded = found.filter(([[column]]) => given || !fields || fields.includes(column) || fields.includes('boxes'))
  if (loaded.length <= 1) return loaded.at(0)
  const offers = loaded.map((each) => ({
    title: names([each]),
    dataset: { boxes: { ...(given || {}), column: spellParts(each) } },
  }))
  const fix = 'Name the one that is to follow the image in "dataset.boxes.column".'
  throw questionError(root, `several columns hold boxes: ${names(loaded)}`, [...offers, NOT_BOXES], fix)
}

/** An id or an area is rarely wanted, and an area does not follow the image, so they are loaded on request. */
function valueFields(rows: RawSample[], parts: Part[], of: string, taken: string[]): Made[] {
  return parts.flatMap((part) => {
    const values = fromRows(rows, (row) => listOfPart(row, part))
    if (values.some((value) => typeof value === 'string')) return []
    const own = nameOfPart(part)
    const field = flagField(part.length > 1 && taken.includes(own) ? part.join('_') : own, of)
    if (FLAG_NAME.test(own)) return [{ part, field }]
    const dtype = /(^|_)id$/i.test(own) ? 'int64' : 'float32'
    return [{ part, field: { ...field, dtype, ...(part.length > 1 && { onRequest: true }) } }]
  })
}

function imageOf({ fields }: DatasetDescription): Field | undefined {
  const images = fields.filter(({ kind, mask }) => kind === 'image' && mask !== true)
  return images.find(({ name }) => name === 'image') ?? images.at(0)
}

/** Turns the columns that hold boxes into fields that follow the image. */
export async function withBoxColumns(data: IndexedData, context: Context): Promise<IndexedData> {
  const { options, warn } = context
  const given = options.boxes || undefined
  const first = Object.values(data.splits).find((split) => imageOf(split) && (given ?? split.fields.some(mayHoldBoxes)))
  if (given && !first)
    throw invalidSetting('boxes', 'is set, and the data has no images.\nSee "dataset.media", or remove it.')
  if (!first || options.boxes === false) return data
  const image = imageOf(first)!
  const columns = first.fields.filter(({ kind }) => !['image', 'audio', 'bytes'].includes(kind)).map(({ name }) => name)
  const cells = await firstRows(first, columns)
  const parts = partsIn(cells, columns)
  const boxes = chooseBoxes(cells, parts, context)
  if (!boxes) return data
  const mayShare = !given?.sampleEachRow && !groupedIn(first) && haveOneBox(cells, boxes)
  const grouped = mayShare && (await groupByImage(data.splits, image.name, boxes, given?.labels))
  if (grouped) return withBoxColumns({ ...data, splits: grouped }, context)
  const rows = await firstRows(first, [...columns, image.name])
  if (mayShare) checkOwnImages(rows, image.name, boxes, context.root, given)
  const convention = conventionOf(rows, boxes, image, context)
  const has = (split: DatasetDescription, [column]: Part): boolean => split.fields.some(({ name }) => name === column)
  const tables = Object.values(data.splits).filter((split) => imageOf(split) && boxes.every((part) => has(split, part)))
  const parallel = parallelParts(rows, parts, boxes)
  const isLabel = (column: string): boolean =>
    groupedIn(first)?.listed.some(({ name, kind }) => name === column && kind === 'label') ?? false
  const label = given?.labels
    ? partNamed('labels', given.labels, parts)
    : (parallel.find((part) => LABEL_NAME.test(nameOfPart(part))) ?? parallel.find(([column]) => isLabel(column)))
  const classes =
    label &&
    (await objectClasses(
      tables.filter((split) => has(split, label)),
      rows,
      label,
      context,
    ))
  const made = [
    ...(label ? [{ part: label, field: labelsField(classes!.names, image.name) }] : []),
    ...valueFields(
      rows,
      parallel.filter((part) => part !== label),
      image.name,
      [...columns, 'boxes', 'labels'],
    ),
  ]
  const used = [...boxes, ...made.map(({ part }) => part)]
  const lost = parts.filter((part) => !used.includes(part) && used.some(([column]) => column === part[0]))
  if (lost.length > 0)
    warn(
      `Left out ${listOf(lost.map((part) => `"${part.join('.')}"`))}, which cannot follow the image. "dataset.boxes": false keeps them, and moves no box.`,
    )

  const describe = (base: DatasetDescription): DatasetDescription<BoxTableState> => {
    const own = made.filter(({ part }) => has(base, part))
    const added = [boxesField(image.name), ...own.map(({ field }) => field)]
    const kept = base.fields.filter(({ name }) => !used.some(([column]) => column === name))
    const clash = kept.find(({ name }) => added.some((field) => field.name === name))
    if (clash)
      throw invalidSetting(
        'boxes',
        `would make a field "${clash.name}", and a column has that name.\nName that column in it, or set it to false.`,
      )
    const values = new Map(own.map(({ part, field }) => [field.name, { part, dtype: field.dtype as DType }]))
    const hasSides = ['width', 'height'].every((side) =>
      kept.some(({ name, kind }) => name === side && kind === 'number'),
    )
    const sized = hasSides && !convention.normalized && options.declaredSize !== 'ignore'
    const scales = sized && options.declaredSize === 'scale'
    const state = { ...convention, base, image: imageOf(base)!, boxes, values, labels: classes?.labels, sized, scales }
    return { ...base, reader: BOX_TABLE_READER, state, fields: [...kept, ...added] }
  }
  const splits = Object.entries(data.splits).map(
    ([split, base]) => [split, tables.includes(base) ? describe(base) : base] as const,
  )
  const hasOwn = data.classes?.length || first.fields.some(({ kind }) => kind === 'label')
  return { ...data, splits: Object.fromEntries(splits), classes: hasOwn ? data.classes : classes?.names }
}
