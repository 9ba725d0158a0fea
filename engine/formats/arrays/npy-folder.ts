import { bound, pythonPath } from '../../codegen/python-code.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import { sharedArray } from '../../runtime/memory.js'
import { digestOf } from '../../storage/cache/index-cache.js'
import { unsupportedError } from '../../storage/data-errors.js'
import type { DataFile } from '../../storage/file-ref.js'
import { withBytes } from '../../storage/storage.js'
import { labelField } from '../fields.js'
import { layOut } from '../folder/layout.js'
import { listSamples } from '../folder/python.js'
import type { IndexContext, Indexer } from '../format.js'
import type { PythonForm } from '../python-form.js'
import { appendTo } from '../splits.js'
import { packStrings } from '../string-table.js'
import { UNNAMED_FIELD } from './named-array.js'
import { NPY_FOLDER_READER, type NpyFolderState } from './npy-folder-reader.js'
import { readNpyHeader } from './npy-header.js'
import type { ArrayLayout } from './stored-array.js'

const SPREAD_HEADERS = 64
const MOST_SIZES = 1024

/** Files of one size seldom differ in shape, so one of each size and a few others show what all of them hold. */
function telling(files: DataFile[]): Set<DataFile> {
  const bySize = new Map(files.map((file) => [file.size, file]))
  const step = Math.ceil(files.length / SPREAD_HEADERS)
  return new Set([...files.filter((_, at) => at % step === 0), ...[...bySize.values()].slice(0, MOST_SIZES)])
}

/** The commonest dtype and rank. A file that is odd or damaged fails when it is read, so that it can be excluded. */
async function dataField({ root, keys, file }: IndexContext): Promise<Field> {
  const kinds = new Map<string, ArrayLayout[]>()
  let fault: unknown
  for (const each of telling(keys.map(file))) {
    try {
      const layout = await withBytes(each, readNpyHeader)
      if (layout.characters === undefined) appendTo(kinds, `${layout.dtype} ${layout.shape.length}`, layout)
    } catch (error) {
      rethrowUnlessSampleFault(error)
      fault ??= error
    }
  }
  const usual = [...kinds.values()].sort((a, b) => b.length - a.length).at(0)
  if (!usual)
    throw (fault as Error | undefined) ?? unsupportedError(root, 'its npy files hold text', 'Save it as a table.')
  const [{ dtype, shape: first }] = usual
  const shape = first.map((size, axis) => (usual.every((other) => other.shape[axis] === size) ? size : null))
  return { name: UNNAMED_FIELD, kind: shape.length > 0 ? 'tensor' : 'number', dtype, shape }
}

export const index: Indexer = async (context) => {
  const { root, keys, folders, origin } = context
  const choice = { how: "open the pattern '*'", made: origin === 'pattern' }
  const { splits, classes } = layOut(keys, folders, { ...context, choice })
  const field = await dataField(context)
  const described = [...splits].map(([split, { positions, labels }]): [string, DatasetDescription<NpyFolderState>] => {
    const own = positions.map((position) => keys[position])
    const state = { root, keys: packStrings(own), field, labels: labels && sharedArray(Int32Array, labels) }
    const fields = [field, ...(labels ? [labelField('label', classes)] : [])]
    return [
      split,
      { reader: NPY_FOLDER_READER, state, length: own.length, fields, fingerprint: digestOf([own, labels]) },
    ]
  })
  const files = Object.fromEntries([...splits.keys()].map((split) => [split, []]))
  return { format: 'npy-folder', splits: Object.fromEntries(described), files, classes }
}

export const python: PythonForm = async (context) => {
  const listing = await listSamples(context, (context.description.state as NpyFolderState).labels)
  return { open: bound('arrays.NpyFiles', { listing: pythonPath(listing.name) }), listing, decoded: true }
}
