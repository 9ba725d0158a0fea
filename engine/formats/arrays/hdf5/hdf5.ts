import { Dataset, Group, type Metadata } from 'h5wasm'
import { formatCount, listOf } from '../../../errors/wording.js'
import { derivedFile } from '../../../storage/cache/unpack.js'
import { checkUnpackedSize } from '../../../storage/inflate.js'
import { ambiguousError, unsupportedError } from '../../../storage/data-errors.js'
import type { DataFile } from '../../../storage/file-ref.js'
import { limitError } from '../../../storage/limits.js'
import { isDType } from '../../../tensor/dtype.js'
import type { IndexContext, Indexer } from '../../format.js'
import { appendTo } from '../../splits.js'
import { indexArrays } from '../index-arrays.js'
import { named, type NamedArray } from '../named-array.js'
import { arraysForm } from '../python.js'
import { checkLayout, rowBytesOf, type ArrayLayout, type StoredArray } from '../stored-array.js'
import { libraryError, readRawRows, withHdf5 } from './library.js'

/* Chunks are slow to read at random, so each array is written out plainly in the cache folder, as an npz's are. */

/** HDF5's numbers for the classes of type. */
const [INTEGER, FLOAT, STRING, ENUM] = [0, 1, 3, 8]
const BLOCK_BYTES = 32 * 2 ** 20
const MOST_OBJECTS = 2000
const ONE_ARRAY_A_FIELD = 'Save each field as one array, with the samples along its first axis.'

/** Every array by its path, and undefined for a link that leads out of the file. */
function arraysIn(root: Group, file: string): Map<string, Dataset | undefined> {
  const arrays = new Map<string, Dataset | undefined>()
  const groups = [root]
  for (const group of groups) {
    for (const name of group.keys()) {
      if (arrays.size + groups.length > MOST_OBJECTS) {
        throw limitError(file, `it has more than ${formatCount(MOST_OBJECTS)} arrays and groups`, ONE_ARRAY_A_FIELD)
      }
      const entry = group.get(name)
      const path = `${group.path}/${name}`.replace(/^\/+/, '')
      if (entry instanceof Group) groups.push(entry)
      else if (entry instanceof Dataset) arrays.set(path, entry)
      else if (!entry || !('metadata' in entry)) arrays.set(path, undefined)
    }
  }
  return arrays
}

/** Read as fields, `img_0`, `img_1` and so on would give a sample for each row of pixels. */
function checkNotSamples(names: string[], { path }: DataFile, { options }: IndexContext): void {
  const alike = new Map<string, string[]>()
  for (const name of options.fields ? [] : names) appendTo(alike, name.replace(/\d+/g, '#'), name)
  const numbered = [...alike.values()].find(({ length }) => length > 2)
  if (!numbered) return
  const fix = `${ONE_ARRAY_A_FIELD} If these are fields already, list them in "dataset.fields".`
  throw ambiguousError(path, `its arrays ${listOf(numbered, 3)} may each be a sample, which is not supported`, fix)
}

function elementOf({ type, size, signed, enum_type }: Metadata): Pick<ArrayLayout, 'dtype' | 'characters'> | undefined {
  if (type === STRING) return { dtype: 'uint8', characters: size }
  // h5py saves booleans so.
  if (
    size === 1 &&
    Object.keys(enum_type?.members ?? {})
      .sort()
      .join() === 'FALSE,TRUE'
  )
    return { dtype: 'bool' }
  const family = type === FLOAT ? 'float' : type === INTEGER || type === ENUM ? (signed ? 'int' : 'uint') : ''
  const dtype = `${family}${8 * size}`
  return isDType(dtype) ? { dtype } : undefined
}

function* textBlocks(dataset: Dataset, rows: number): Generator<string[]> {
  for (let first = 0; first < dataset.shape![0]; first += rows) yield dataset.slice([[first, first + rows]]) as string[]
}

/** Text of any length is stored as NumPy stores it: code points, padded to the longest. */
function textLayout(dataset: Dataset): Pick<ArrayLayout, 'dtype' | 'characters'> {
  let characters = 1
  for (const texts of textBlocks(dataset, 4096))
    for (const text of texts) characters = Math.max(characters, text.length)
  return { dtype: 'uint32', characters }
}

function* rowsOf(dataset: Dataset, layout: ArrayLayout): Generator<Uint8Array> {
  const { chunks, shape, vlen } = dataset.metadata
  const fitting = Math.max(1, Math.floor(BLOCK_BYTES / rowBytesOf(layout)))
  // Blocks of whole chunks unpack each chunk once.
  const rows = chunks && chunks[0] <= 8 * fitting ? Math.ceil(fitting / chunks[0]) * chunks[0] : fitting
  if (!vlen) {
    for (let first = 0; first < shape![0]; first += rows)
      yield readRawRows(dataset, first, Math.min(rows, shape![0] - first))
    return
  }
  for (const texts of textBlocks(dataset, rows)) {
    const block = new Uint32Array(texts.length * layout.characters!)
    texts.forEach((text, at) =>
      block.set(
        Array.from(text, (each) => each.codePointAt(0)!),
        at * layout.characters!,
      ),
    )
    yield new Uint8Array(block.buffer)
  }
}

async function copyOut(
  name: string,
  dataset: Dataset | undefined,
  file: DataFile,
  context: IndexContext,
): Promise<StoredArray> {
  if (!dataset || dataset.metadata.virtual_sources) {
    throw unsupportedError(file.path, `"${name}" is a link to data that is elsewhere`, 'Open the file that holds it.')
  }
  const { metadata } = dataset
  const shape = metadata.shape ?? []
  if (shape.length === 0) return { offset: 0, dtype: 'uint8', shape, file }
  const element = metadata.type === STRING && metadata.vlen ? textLayout(dataset) : elementOf(metadata)
  if (!element) {
    const cause = `"${name}" holds records, references or arrays of varied length`
    throw unsupportedError(file.path, cause, 'Save it as plain arrays of numbers, booleans or strings.')
  }
  const layout = { ...element, offset: 0, shape }
  const total = checkLayout(file.path, layout, Infinity)
  checkUnpackedSize(file.path, file.size, total)
  // eslint-disable-next-line @typescript-eslint/require-await -- the library never waits
  const copy = await derivedFile(file, `array ${name}`, async function* () {
    let done = 0
    try {
      for (const block of total > 0 ? rowsOf(dataset, layout) : []) {
        context.report({ label: `Unpacking ${name}`, done: (done += block.length), total })
        yield block
      }
    } catch (error) {
      throw libraryError(error, file.path)
    }
  })
  return { ...layout, file: copy }
}

export const index: Indexer = (context) =>
  indexArrays(context, (file) => {
    return withHdf5(file, async (root) => {
      const datasets = arraysIn(root, file.path)
      checkNotSamples([...datasets.keys()], file, context)
      const arrays: NamedArray[] = []
      for (const [name, dataset] of datasets)
        arrays.push(await named(name, () => copyOut(name, dataset, file, context)))
      return arrays
    })
  })

export const python = arraysForm('arrays.Hdf5Rows')
