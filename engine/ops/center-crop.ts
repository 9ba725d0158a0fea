import { roundHalfEven } from '../tensor/half.js'
import { asPicture, sizePair, withImageSize, type Op } from './pipeline/op.js'

/** A side that is too short is padded, with the odd pixel at its end. */
function centredStart(available: number, wanted: number): number {
  return wanted > available ? -Math.floor((wanted - available) / 2) : roundHalfEven((available - wanted) / 2)
}

export const centerCrop: Op<'centerCrop'> = {
  takes: 'image',
  output: ({ size }, field) => withImageSize(field, sizePair(size)),
  create({ size }) {
    const [height, width] = sizePair(size)
    return (value, context) => {
      const picture = asPicture(value)
      const left = centredStart(picture.width, width)
      const top = centredStart(picture.height, height)
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant' })
    }
  },
}
