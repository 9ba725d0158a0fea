import type { DatasetDescription } from '../../dataset/description.js'
import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import { gatherColours, spellColour } from '../../media/colour-masks.js'
import { decodeImage } from '../../media/image.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import type { IndexContext } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { stringAt } from '../string-table.js'
import { invalidSetting } from '../table/plan.js'
import type { AnnotatedState } from './state.js'

type Context = Pick<IndexContext, 'root' | 'options'>

/** In each split. */
const MASKS_SEEN = 64
/** What uint8 can number. */
const MOST_COLOURS = 256
const COLOURS_LISTED = 32

async function coloursIn(splits: DatasetDescription[], { root, options }: Context): Promise<string[]> {
  const [colours, excluded] = [new Set<number>(), new Set(options.exclude)]
  for (const { state, length } of splits) {
    const { keys, masks } = state as AnnotatedState
    const names = Array.from({ length }, (_, index) => masks && stringAt(masks, index)).filter(
      (name, index): name is string => Boolean(name) && !excluded.has(stringAt(keys, index)),
    )
    for (let at = 0; at < names.length && colours.size <= MOST_COLOURS; at += Math.ceil(names.length / MASKS_SEEN)) {
      try {
        const bytes = await readWholeFile(joinLocation(root, names[at]), root)
        gatherColours(decodeImage(bytes, { jpeg: 'exact', exif: 'ignore', grey16: 'scale' }), colours, MOST_COLOURS)
      } catch (error) {
        rethrowUnlessSampleFault(error)
      }
    }
  }
  return [...colours].sort((a, b) => a - b).map(spellColour)
}

function colourQuestion(root: string, colours: string[]): Error {
  const keep: Offer = { title: "Keep the masks' three channels", dataset: { maskColors: false } }
  if (colours.length > MOST_COLOURS) {
    const cause = `its masks hold no class ids, but over ${MOST_COLOURS} colours, as when they were blended or saved as JPEG`
    return questionError(root, cause, [keep], 'Save them as PNG, with one colour for each class.')
  }
  const maskColors = Object.fromEntries(colours.map((colour, id) => [colour, id]))
  const spelt = colours.map((colour) => `(${colour})`)
  return questionError(
    root,
    `its masks hold no class ids, but the colours ${listOf(spelt, COLOURS_LISTED)}`,
    [{ title: `Number the ${plural(colours.length, 'colour')} from 0, in this order`, dataset: { maskColors } }, keep],
    'If the dataset has a table of its colours, give each its id in "dataset.maskColors".',
  )
}

/** Gives an annotation format's class masks the config's colours, or asks for those where the files are in colour. */
export async function settleMaskColours(splits: DatasetDescription[], context: Context): Promise<void> {
  const { maskColors: colours, fields } = context.options
  const masks = splits.flatMap((split) => split.fields.filter(({ mask }) => mask))
  if (colours) {
    if (masks.length === 0)
      throw invalidSetting('maskColors', 'is set, and the dataset has no folder of class masks.\nRemove it.')
    for (const mask of masks) Object.assign(mask, { colours, dtype: 'uint8', shape: mask.shape.with(0, 1) })
  } else if (colours === undefined) {
    if (masks.some(({ name, shape, onRequest }) => shape[0] === 3 && (fields?.includes(name) ?? !onRequest)))
      throw colourQuestion(context.root, await coloursIn(splits, context))
  }
}
