import type { OpConfig, OpName } from './registry.js'
import type { Op } from './pipeline/op.js'
import { cast } from './cast.js'
import { centerCrop } from './center-crop.js'
import { colorJitter } from './color-jitter.js'
import { grayscale } from './grayscale.js'
import { module } from './module.js'
import { normalize } from './normalize.js'
import { padOrTrim } from './pad-or-trim.js'
import { randomCrop } from './random-crop.js'
import { randomErasing } from './random-erasing.js'
import { randomHorizontalFlip, randomVerticalFlip } from './random-flip.js'
import { randomResizedCrop } from './random-resized-crop.js'
import { resize } from './resize.js'
import { tokenize } from './tokenize.js'

const ops = {
  cast,
  centerCrop,
  colorJitter,
  grayscale,
  module,
  normalize,
  padOrTrim,
  randomCrop,
  randomErasing,
  randomHorizontalFlip,
  randomResizedCrop,
  randomVerticalFlip,
  resize,
  tokenize,
} satisfies { [Name in OpName]: Op<Name> }

export function opFor(config: OpConfig): Op<OpName> {
  return ops[config.op]
}
