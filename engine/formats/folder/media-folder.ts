import { sharedArray } from '../../runtime/memory.js'
import { labelField, mediaField, type Media } from '../fields.js'
import type { IndexContext, IndexedData, FormatModule } from '../format.js'
import { packStrings } from '../string-table.js'
import { describeFolder } from './describe.js'
import { layOut } from './layout.js'
import { openMetadata } from './metadata-rows.js'
import { indexWithMetadata } from './metadata.js'
import { python } from './python.js'

function indexClassFolders(media: Media, context: IndexContext): IndexedData {
  const { root, keys, folders, origin } = context
  const choice = { how: "open the pattern '*'", made: origin === 'pattern' }
  const { splits, classes } = layOut(keys, folders, { ...context, choice })
  const described = [...splits].map(([split, { positions, labels }]) => {
    const columns = [{ field: media, media, keys: packStrings(positions.map((position) => keys[position])) }]
    const fields = [mediaField(media, media), ...(labels ? [labelField('label', classes)] : [])]
    return [
      split,
      describeFolder({ root, columns, labels: labels && sharedArray(Int32Array, labels) }, fields),
    ] as const
  })
  return {
    splits: Object.fromEntries(described),
    files: Object.fromEntries([...splits.keys()].map((split) => [split, []])),
    folders: Object.fromEntries([...splits].map(([split, { folder }]) => [split, folder])),
    classes,
  }
}

export function mediaFolder(media: Media): FormatModule {
  return {
    async index(context) {
      const metadata = await openMetadata(context)
      return metadata ? indexWithMetadata(media, metadata, context) : indexClassFolders(media, context)
    },
    python,
  }
}
