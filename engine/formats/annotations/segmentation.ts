import { listOf, plural } from '../../errors/wording.js'
import { pinnedClasses } from '../classes.js'
import type { IndexContext, IndexedData } from '../format.js'
import { packStrings } from '../string-table.js'
import { describeAnnotated, type AnnotatedSplit } from './describe.js'
import { straysOf } from './faults.js'
import { classMaskField } from './fields.js'
import { allFiles } from './listing.js'
import { pairFiles, straysIn } from './pairing.js'
import { splitImages } from './split-images.js'
import { sortMasks } from './recognise.js'

export { python } from './python.js'

export async function index(context: IndexContext): Promise<IndexedData> {
  const { root, options, listed, warn } = context
  const given = sortMasks(listed)
  const { images, masks } =
    given.masks.length > 0 && given.images.length > 0 ? given : sortMasks(await allFiles(context))
  const pairs = pairFiles(root, images, masks)
  const splits = await splitImages(images, pairs, context)
  const classes = options.classes ? pinnedClasses(options.classes).names : []
  const described = [...splits].map(([split, keys]): [string, AnnotatedSplit] => {
    const bare = keys.filter((key) => !pairs.notes.has(key))
    const isMasked = bare.length < keys.length
    if (isMasked && bare.length > 0)
      warn(
        `Split "${split}" has ${plural(bare.length, 'image')} with no mask, which will fail to load: ${listOf(bare, 3)}.`,
      )
    return [
      split,
      {
        keys: packStrings(keys),
        masks: packStrings(keys.map((key) => pairs.notes.get(key) ?? '')),
        fields: isMasked ? [{ ...classMaskField(), ...(classes.length > 0 && { classes }) }] : [],
        files: options.splitLists ? [options.splitLists[split]] : [],
        strays: straysOf(straysIn(split, splits.keys(), pairs.strays), context),
      },
    ]
  })
  return describeAnnotated(new Map(described), classes, context)
}
