import { listOf } from '../../errors/wording.js'
import { questionError } from '../question.js'
import { entriesOf, filesOffer, type Splits, type Survey } from './doubt.js'
import { withoutExtension } from './tree.js'

const MASK_ENDING = /[-_.](mask|gt|seg|segmentation|label|trimap)(?=\.\w+$)/i

/** Stops where many files are the masks of others beside them, as `1_mask.png` is of `1.png`. */
export function checkNamedMasks(splits: Splits, survey: Survey): void {
  const { root, keys, options, choice } = survey
  const named = choice.made || (options.labels ?? options.classes) ? [] : keys.filter((key) => MASK_ENDING.test(key))
  if (named.length < keys.length / 4) return
  const stems = new Set(keys.map(withoutExtension))
  const masks = named.filter((key) => stems.has(withoutExtension(key.replace(MASK_ENDING, ''))))
  if (masks.length < keys.length / 4) return
  const globs = [...new Set(masks.map((key) => `!**/*${MASK_ENDING.exec(key)![0]}[._]*`))]
  const entries = [...splits].map(([split, tree]) => [split, [...entriesOf(split, tree, survey), ...globs]] as const)
  const offers = [
    ...filesOffer(survey, 'Leave out the masks', entries),
    { title: 'Pair each image with its mask', dataset: { format: 'segmentation-folder' } },
    { title: 'They are samples too', dataset: { labels: 'folders' } },
  ]
  const fix = 'To pair them with their images, set "dataset.format" to segmentation-folder.'
  throw questionError(root, `some files look like masks, and would be samples: ${listOf(masks, 3)}`, offers, fix)
}
