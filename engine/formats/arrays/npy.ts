import { formatBytes } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import { corruptError } from '../../storage/data-errors.js'
import type { DataFile } from '../../storage/file-ref.js'
import type { IndexContext, Indexer } from '../format.js'
import { withBytes } from '../../storage/storage.js'
import { unpacked } from '../../storage/cache/unpack.js'
import { indexArrays } from './index-arrays.js'
import { arraysForm } from './python.js'
import { readNpyHeader } from './npy-header.js'
import { holdsOneSampleEach } from './npy-layout.js'
import { rowBytesOf, type ArrayLayout } from './stored-array.js'

/** NumPy reads no further than the header says. That loses samples where more rows or arrays were appended. */
async function checkSpare(file: DataFile, layout: ArrayLayout, spare: number, { warn }: IndexContext): Promise<void> {
  const start = await withBytes(file, (source) => source.read(file.size - spare, Math.min(spare, 6)))
  const areArrays = asBuffer(start).toString('latin1') === '\x93NUMPY'
  if (areArrays || (layout.shape.length > 1 && spare % rowBytesOf(layout) === 0)) {
    const cause = `${formatBytes(spare)} of further ${areArrays ? 'arrays' : 'rows'} follow the array that its header describes`
    throw corruptError(file.path, cause, 'Save all the rows as one array, or each array in a file of its own.')
  }
  warn(`${file.key} holds ${formatBytes(spare)} after its array. As in NumPy, they are not read.`)
}

export const index: Indexer = async (context) => {
  if (holdsOneSampleEach(context)) return (await import('./npy-folder.js')).index(context)
  return indexArrays(context, async (packed) => {
    const file = await unpacked(packed, context.report)
    const { spare, ...layout } = await withBytes(file, readNpyHeader)
    if (spare > 0) await checkSpare(file, layout, spare, context)
    return [{ name: '', array: { ...layout, file } }]
  })
}

export const python = arraysForm('arrays.read_npy')
