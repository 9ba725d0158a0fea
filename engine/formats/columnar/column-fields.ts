import type { Field } from '../../dataset/sample.js'
import { listOf } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import { isDType } from '../../tensor/dtype.js'
import { ambiguousError } from '../../storage/data-errors.js'
import type { IndexContext } from '../format.js'
import { LIMITS } from '../../storage/limits.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { withBytes } from '../../storage/storage.js'
import { scalarField, type StoredColumn } from '../table/layout.js'
import { mergeShapes, type ListShape } from '../table/list-shape.js'
import { columnsInUse, settingFor } from '../table/plan.js'
import { numericList, type ColumnType } from './column-type.js'
import type { Feature } from './hugging-face.js'
import { Chunk, pieceCounts, wholeGroupLimit } from './pieces.js'
import type { DecoderModule, ShardColumn, ShardIndex } from './shard.js'
import { listExtent } from './values.js'
import type { Vector } from './vector.js'

/** One file's copy of a column. */
export interface ColumnCopy {
  file: DataFile
  shard: ShardIndex
  position: number
  column: ShardColumn
  feature: Feature
}

export type ColumnarContext = IndexContext & DecoderModule

const IMAGE_START = /^(\xff\xd8\xff|\x89PNG|RIFF[^]{4}WEBP)/
const AUDIO_START = /^(RIFF[^]{4}WAVE|fLaC|OggS|ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/

const SPELLED: Partial<Record<ColumnType['kind'], Field['spells']>> = {
  decimal: 'decimal',
  date: 'date',
  timestamp: 'date',
}

function storedDType(type: ColumnType, asCount: boolean): NonNullable<Field['dtype']> | 'json' {
  if (type.kind === 'number') return type.dtype
  if ('digits' in type) return asCount ? 'int64' : 'string'
  if (type.kind === 'bytes') return 'bytes'
  return ['null', 'text', 'uuid', 'decimal'].includes(type.kind) ? 'string' : 'json'
}

/** Decodes a copy's rows in order, until `visit` returns false. */
async function walkChunks(
  { file, shard, position, column }: ColumnCopy,
  context: ColumnarContext,
  visit: (vector: Vector) => boolean,
): Promise<void> {
  const wholeBytes = wholeGroupLimit()
  await withBytes(file, async (source) => {
    const decoder = context.chunkDecoder(source, shard)
    for (let group = 0; group < shard.groupRows.length; group++) {
      context.report({ label: `Checking "${column.name}" in ${file.key}`, done: group, total: shard.groupRows.length })
      const chunk = new Chunk(decoder, shard, file.path, group, position)
      const pieces = await chunk.cut(pieceCounts(shard, group, wholeBytes)[position])
      for (const piece of pieces) if (!visit(await chunk.decode(piece))) return
    }
  })
}

/** The shape that all of a copy's lists fit, or null when one is ragged or holds a null. */
async function measureLists(copy: ColumnCopy, context: ColumnarContext): Promise<ListShape | null> {
  let shape: ListShape | undefined = { sizes: [], complete: false }
  await walkChunks(copy, context, (vector) => {
    for (let slot = 0; slot < vector.length && shape; slot++) {
      if (vector.valid?.[slot] === 0) continue
      const sizes = listExtent(vector, slot)?.sizes
      shape = sizes && mergeShapes(shape, { sizes, complete: false })
    }
    return shape !== undefined
  })
  return shape ?? null
}

/** The file's metadata settles most columns. The rest are read once, if they are in use. */
async function listShape(copy: ColumnCopy, context: ColumnarContext): Promise<ListShape | null> {
  const { column, feature, file, position } = copy
  const { sizes } = numericList(column.type)!
  const declared = feature.shape?.length === sizes.length ? feature.shape : sizes
  const rectangular = declared.slice(1).every((size) => size !== null)
  if (column.dense && rectangular) return { sizes: column.shape ?? declared, complete: true }
  if (!columnsInUse(context.options)(column.name)) return null
  const identity = { kind: 'list-shape-1', files: [file], options: position }
  const measured = await cachedIndex(identity, () => measureLists(copy, context))
  return (
    measured && {
      sizes: column.shape ?? declared.map((size, axis) => size ?? measured.sizes[axis] ?? null),
      complete: true,
    }
  )
}

async function tensorField(name: string, copies: ColumnCopy[], context: ColumnarContext): Promise<Field | undefined> {
  const lists = copies.map(({ column }) => numericList(column.type))
  const [first] = lists
  if (!first || lists.some((list) => list?.dtype !== first.dtype)) return undefined
  let shape: ListShape | undefined = { sizes: [], complete: false }
  for (const copy of copies) {
    const own = await listShape(copy, context)
    shape = own && shape ? mergeShapes(shape, own) : undefined
    if (!shape || shape.sizes.length > LIMITS.dimensions) return undefined
  }
  if (copies.some(({ column }) => column.shape) && shape.sizes.includes(null)) return undefined
  return { name, kind: 'tensor', dtype: first.dtype, shape: shape.sizes }
}

/** Tools other than `datasets` keep its `{ bytes, path }` structs and drop the metadata. */
async function sniffMedia(copy: ColumnCopy, context: ColumnarContext): Promise<Feature['declared']> {
  const { type, name } = copy.column
  const isFile = type.kind === 'struct' && type.names?.join() === 'bytes,path' && type.members[0].kind === 'bytes'
  if (!isFile || !columnsInUse(context.options)(name)) return undefined
  let start = ''
  await walkChunks(copy, context, ({ children: [{ data, starts, valid }] }) => {
    const offset = starts?.[Math.max(0, valid?.indexOf(1) ?? 0)] ?? 0
    start = asBuffer(data!).toString('latin1', offset, offset + 12)
    return false
  })
  return IMAGE_START.test(start) ? 'image' : AUDIO_START.test(start) ? 'audio' : undefined
}

function differs(
  context: IndexContext,
  name: string,
  copies: ColumnCopy[],
  trait: (copy: ColumnCopy) => string,
  what: string,
): void {
  const other = copies.find((copy) => trait(copy) !== trait(copies[0]))
  if (!other) return
  const show = (copy: ColumnCopy): string => `${listOf(trait(copy).split('\0'), 3)} in ${copy.file.key}`
  const cause = `the ${what} of column "${name}" is ${show(copies[0])}, and ${show(other)}`
  throw ambiguousError(context.root, cause, 'Open the files apart, or write them again with one schema.')
}

/** One split's column. `everywhere` has its copies in all splits, so that lists are tensors in all or in none. */
export async function resolveColumn(
  name: string,
  own: ColumnCopy[],
  everywhere: ColumnCopy[],
  context: ColumnarContext,
): Promise<StoredColumn> {
  // A shard in which a column is all null may have been written with no type for it.
  const typed = (copies: ColumnCopy[]): ColumnCopy[] => copies.filter(({ column }) => column.type.kind !== 'null')
  const copies = [typed(own), typed(everywhere).slice(0, 1), own].find(({ length }) => length > 0)!
  const asked = settingFor(context.options.types, name)
  const dtypeOf = ({ column }: ColumnCopy): ReturnType<typeof storedDType> => storedDType(column.type, isDType(asked))
  differs(context, name, copies, dtypeOf, 'type')
  const named = copies.filter(({ feature }) => feature.classNames)
  differs(context, name, named, ({ feature }) => feature.classNames!.join('\0'), 'class list')
  const dtype = dtypeOf(copies[0])
  const alike = typed(everywhere).filter(
    ({ column }) => numericList(column.type)?.dtype === numericList(copies[0].column.type)?.dtype,
  )
  const tensor =
    dtype === 'json' && asked !== 'json'
      ? await tensorField(name, [...new Set([...copies, ...alike])], context)
      : undefined
  const field = tensor ?? scalarField(name, dtype)
  const { declared, classNames, decoding, innerClasses } = (named[0] ?? copies[0]).feature
  if (innerClasses) return { field: { ...field, innerClasses } }
  if (declared === 'label') return field.kind === 'number' ? { field, declared, classNames } : { field }
  if (tensor || field.kind === 'number') return { field }
  const spells = SPELLED[copies[0].column.type.kind]
  if (spells) return { field: { ...field, spells } }
  const media = declared ?? (asked ? undefined : await sniffMedia(copies[0], context))
  return { field: { ...field, ...(decoding ?? (media === 'image' && { upright: true })) }, declared: media }
}
