import path from 'node:path'
import { dictionary } from '../../codegen/literals.js'
import { bound } from '../../codegen/python-code.js'
import { describeColumns } from '../../dataset/column-reader.js'
import { columnFromTensor } from '../../dataset/dense-column.js'
import type { DatasetDescription, DenseColumn } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes, listOf, plural } from '../../errors/wording.js'
import { memoryLimit } from '../../runtime/memory.js'
import { isFloat, itemSize } from '../../tensor/dtype.js'
import { Tensor } from '../../tensor/tensor.js'
import { ambiguousError, corruptError } from '../../storage/data-errors.js'
import { labelField } from '../fields.js'
import type { IndexContext, IndexedData } from '../format.js'
import type { PythonForm } from '../python-form.js'
import { groupBySplit, keysBySplit } from '../splits.js'
import type { DataFile } from '../../storage/file-ref.js'
import { withBytes } from '../../storage/storage.js'
import { unpacked } from '../../storage/cache/unpack.js'
import { readIdxHeader } from './idx-header.js'
import { loadColumn, type StoredArray } from './stored-array.js'

function holdsLabels(key: string): boolean {
  return /label|idx1/i.test(path.posix.basename(key))
}

/** The other half of a pair, so that either file opens the dataset. */
async function findPartner(key: string, { sidecar }: IndexContext): Promise<DataFile | undefined> {
  const name = path.posix.basename(key).replace(/\.(gz|zstd?)$/i, '')
  const other = holdsLabels(key)
    ? name.replace('label', 'image').replace('idx1', 'idx3')
    : name.replace('image', 'label').replace(/idx[2-4]/, 'idx1')
  const partner = path.posix.join(path.posix.dirname(key), other)
  if (other === name) return undefined
  return (await Promise.all(['', '.gz', '.zst', '.zstd'].map((ending) => sidecar(partner + ending)))).find(Boolean)
}

/** A split's files, the images before the labels. */
async function pairOf(files: DataFile[], context: IndexContext): Promise<DataFile[]> {
  const [images, labels] = [false, true].map((wanted) => files.filter(({ key }) => holdsLabels(key) === wanted))
  if (images.length > 1 || labels.length > 1) {
    const names = (images.length > 1 ? images : labels).map(({ key }) => key)
    throw ambiguousError(
      context.root,
      `it holds several IDX datasets: ${listOf(names)}`,
      'Open one of those files, or a glob.',
    )
  }
  const partner = files.length === 1 ? await findPartner(files[0].key, context) : undefined
  if (files.length === 1 && !partner) {
    context.warn(`${files[0].key} has no file of ${images.length > 0 ? 'labels' : 'images'} beside it.`)
  }
  return [images.at(0) ?? partner, labels.at(0) ?? partner].flatMap((file) => file ?? [])
}

async function openArray(packed: DataFile, { report }: IndexContext): Promise<StoredArray> {
  const file = await unpacked(packed, report)
  const layout = await withBytes(file, readIdxHeader)
  if (file.size <= memoryLimit()) return { ...layout, file }
  const message = `${file.path} takes ${formatBytes(file.size)}, more than there is memory for.\nSave it as npy, which is read from disk.`
  throw new BatchscopeError('MEMORY_LIMIT', message, { path: file.path })
}

function fieldOf(key: string, column: DenseColumn): [Field, DenseColumn] {
  const { dtype, shape, segments } = column
  const name = holdsLabels(key) ? 'label' : 'image'
  if (name === 'label' && shape.length === 0 && !isFloat(dtype)) {
    const bytes = Buffer.concat(segments)
    const rows = bytes.length / itemSize(dtype)
    return [labelField(name), columnFromTensor(new Tensor(dtype, [rows], bytes).cast('int64'))]
  }
  if (name === 'image' && shape.length === 2 && dtype === 'uint8') {
    return [
      { name, kind: 'image', dtype, shape: [1, ...shape] },
      { ...column, shape: [1, ...shape] },
    ]
  }
  return [{ name, kind: shape.length === 0 ? 'number' : 'tensor', dtype, shape: [...shape] }, column]
}

async function describePair(files: DataFile[], context: IndexContext): Promise<DatasetDescription> {
  const arrays: StoredArray[] = []
  for (const file of files) arrays.push(await openArray(file, context))
  const [length, labels = length] = arrays.map(({ shape }) => shape[0])
  if (labels !== length) {
    const cause = `it has ${plural(labels, 'label')}, and ${files[0].key} has ${plural(length, 'image')}`
    throw corruptError(files[1].path, cause, 'Use the two files of one dataset and split.')
  }
  const loaded: [Field, DenseColumn][] = []
  for (const [at, array] of arrays.entries())
    loaded.push(fieldOf(files[at].key, await loadColumn([array], context.report)))
  const [fields, columns] = [loaded.map(([field]) => field), loaded.map(([, column]) => column)]
  return describeColumns(fields, columns, length, { name: files[0].key, file: files[0].path })
}

export async function index(context: IndexContext): Promise<IndexedData> {
  const groups = groupBySplit(context)
  const pairs = new Map<string, DataFile[]>()
  for (const [split, own] of groups) pairs.set(split, await pairOf(own.map(context.file), context))
  const splits: IndexedData['splits'] = {}
  for (const [split, files] of pairs) splits[split] = await describePair(files, context)
  return { splits, files: keysBySplit(pairs) }
}

export const python: PythonForm = ({ source, split, description }) => {
  const fields = description.fields.map(({ name, kind }, at) => {
    const read = bound(kind === 'image' ? 'arrays.read_idx_images' : 'arrays.read_idx')
    return [name, [[read, source.files[split][at]]]] as const
  })
  return { open: bound('arrays.Arrays', { fields: dictionary(fields) }), decoded: true }
}
