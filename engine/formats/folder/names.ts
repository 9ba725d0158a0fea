import { splitInName } from '../splits.js'

const MEDIA = 'images?|imgs?|jpegimages|audios?|wavs?|clips|data'

/** Folder names that say what kind of file is inside, and not its class. */
export const MEDIA_FOLDER = new RegExp(`^(${MEDIA})$`, 'i')
/** Names of folders whose files pair with each other, such as `train_images` and `train_masks`. */
export const INPUT_FOLDER = new RegExp(`(^|[-_ ])(${MEDIA})(tr)?$`, 'i')
export const MASK_FOLDER = /(^|[-_ ])(masks?|labels?|annotations?|segmentation\w*|trimaps?|gt|ground_?truth)(tr)?$/i
/** The same, where only files of the same names show it. */
export const SIDE_FOLDER = /^(inputs?|targets?|outputs?|masks?|rgb|depth|lr|hr|noisy|blur(red)?|sharp)$/i
/** What goes with a dataset's samples. */
export const EXTRA_FOLDER =
  /^(_.*[a-z].*|masks|annotations?|trimaps|gt|ground_?truth|meta(data)?|thumbnails|previews)$/i
export const FOLD_FOLDER =
  /(^|[-_ ])(k?fold|cv|split|subset|part|batch|shard|chunk|set|images|actor|patient|session|seq(uence)?|video)[-_ ]?\d+$/i
/** Samples that are set apart, under a name that is no split's. */
export const SET_APART =
  /^(unlabell?ed|unsorted|hold_?out|held_?out|pred(ict(ions?)?)?|inference|submission|trainval)\d*$/i

/** What may stand beside a split's word and add nothing to it. */
const FILLER = new RegExp(`^([-_. \\d]|${MEDIA}|(data)?sets?|files|split|dir|folder|samples|jpe?g|png|tiff?)*$`, 'i')
const JOINED = /^(train(?:ing)?|valid(?:ation)?|val|test(?:ing)?)(set|data(?:set)?|images)$/i

export interface Mention {
  split: string
  /** The name without the split's word. */
  rest: string
  /** Whether the name says nothing else: `test`, `val2017` and `TrainSet` do not, and `test_tube` does. */
  plain: boolean
}

/** The split that a name mentions, as in `x_train`, `trainA` and `testset`. */
export function mentionIn(name: string): Mention | undefined {
  const found = splitInName(
    name
      .replace(JOINED, '$1_$2')
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/(eval)uation/i, '$1'),
  )
  return found && { ...found, plain: FILLER.test(found.rest) }
}
