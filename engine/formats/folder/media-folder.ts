import { BatchscopeError } from '../../errors/errors.js'
import { sharedArray } from '../../runtime/memory.js'
import { labelField, mediaField, type Media } from '../fields.js'
import type { IndexContext, IndexedData, FormatModule } from '../format.js'
import { packStrings } from '../string-table.js'
import { describeFolder } from './describe.js'
import { layOut, type Layout } from './layout.js'
import { openMetadata } from './metadata-rows.js'
import { indexWithMetadata } from './metadata.js'
import { unreadNotes } from './notes.js'
import { python } from './python.js'
import { withLists } from './split-lists.js'

/** One question covers both the folders and the tables beside them, since an answer to either may settle the other. */
async function layOutOrAsk(context: IndexContext): Promise<Layout> {
  const { keys, folders, listed, origin, options } = context
  const { notes, others } = unreadNotes(keys, listed, false)
  const answered = options.labels ?? options.splitLists ?? options.media ?? options.classes
  const check = async (outcome: boolean | BatchscopeError): Promise<void> => {
    if (answered || notes.length + others.length === 0) return
    await (await import('./ignored.js')).checkNothingIgnored(context, outcome)
  }
  let layout: Layout
  try {
    layout = layOut(keys, folders, { ...context, choice: { how: "open the pattern '*'", made: origin === 'pattern' } })
  } catch (error) {
    if (error instanceof BatchscopeError && error.details.readings) await check(error)
    throw error
  }
  await check(layout.classes.length > 0)
  return layout
}

export async function indexClassFolders(media: Media, context: IndexContext): Promise<IndexedData> {
  const { root, keys, stated, options } = context
  const { splits: found, classes } = await layOutOrAsk(context)
  const splits = await withLists(
    found,
    context,
    ({ positions }) => positions.map((position) => keys[position]),
    ({ folder, positions, labels }, part) => ({
      folder,
      positions: part.map((at) => positions[at]),
      labels: labels && part.map((at) => labels[at]),
    }),
  )
  const described = [...splits].map(([split, { positions, labels }]) => {
    const columns = [{ field: media, media, keys: packStrings(positions.map((position) => keys[position])) }]
    const fields = [mediaField(media, media), ...(labels ? [labelField('label', classes)] : [])]
    return [
      split,
      describeFolder({ root, columns, labels: labels && sharedArray(Int32Array, labels) }, fields),
    ] as const
  })
  const byFoldersAlone = !stated && !options.splitLists && (options.labels ?? 'folders') === 'folders'
  return {
    splits: Object.fromEntries(described),
    files: Object.fromEntries([...splits.keys()].map((split) => [split, []])),
    folders: byFoldersAlone ? Object.fromEntries([...splits].map(([split, { folder }]) => [split, folder])) : undefined,
    classes,
  }
}

export function mediaFolder(media: Media): FormatModule {
  return {
    async index(context) {
      const metadata = context.options.labels ? undefined : await openMetadata(context)
      return metadata ? indexWithMetadata(media, metadata, context) : indexClassFolders(media, context)
    },
    python,
  }
}
