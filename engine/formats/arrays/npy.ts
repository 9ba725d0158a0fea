import { formatBytes } from '../../errors/wording.js'
import type { Indexer } from '../format.js'
import { withBytes } from '../../storage/storage.js'
import { unpacked } from '../../storage/cache/unpack.js'
import { indexArrays } from './index-arrays.js'
import { arraysForm } from './python.js'
import { readNpyHeader } from './npy-header.js'

export const index: Indexer = (context) =>
  indexArrays(context, async (packed) => {
    const file = await unpacked(packed, context.report)
    const { spare, ...layout } = await withBytes(file, readNpyHeader)
    if (spare > 0)
      context.warn(`${file.key} holds ${formatBytes(spare)} after its array. As in NumPy, they are not read.`)
    return [{ name: '', array: { ...layout, file } }]
  })

export const python = arraysForm('arrays.read_npy')
