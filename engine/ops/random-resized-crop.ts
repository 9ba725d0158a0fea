import type { OpConfig } from './registry.js'
import type { Generator } from '../sampling/generator.js'
import { roundHalfEven } from '../tensor/half.js'
import { asPicture, sizePair, withImageSize, type Op } from './pipeline/op.js'
import type { Picture, Step } from './picture/picture.js'
import { BOX_TRIES, drawSides } from './picture/random-box.js'

function drawCrop({ scale, ratio }: OpConfig<'randomResizedCrop'>, image: Picture, random: Generator): Step {
  for (let attempt = 0; attempt < BOX_TRIES; attempt++) {
    const [width, height] = drawSides(random, image.width * image.height, scale, ratio)
    if (width < 1 || width > image.width || height < 1 || height > image.height) continue
    const top = random.below(image.height - height + 1)
    const left = random.below(image.width - width + 1)
    return { kind: 'crop', left, top, width, height, mode: 'constant' }
  }
  let { width, height } = image
  if (width / height < ratio[0]) height = Math.max(1, roundHalfEven(width / ratio[0]))
  else if (width / height > ratio[1]) width = Math.max(1, roundHalfEven(height * ratio[1]))
  return {
    kind: 'crop',
    left: (image.width - width) >> 1,
    top: (image.height - height) >> 1,
    width,
    height,
    mode: 'constant',
  }
}

export const randomResizedCrop: Op<'randomResizedCrop'> = {
  takes: 'image',
  randomGeometry: true,
  output: ({ size }, field) => withImageSize(field, sizePair(size)),
  create(config) {
    const [height, width] = sizePair(config.size)
    return (value, context) => {
      const picture = asPicture(value)
      const cropped = context.move(picture, drawCrop(config, picture, context.random))
      return context.move(cropped, { kind: 'resize', width, height, filter: config.interpolation })
    }
  },
}
