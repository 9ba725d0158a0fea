import { asPicture, type Apply, type Op } from './pipeline/op.js'

function flipAlong(axis: 'x' | 'y'): Op<'randomHorizontalFlip' | 'randomVerticalFlip'> {
  const create =
    ({ p }: { p: number }): Apply =>
    (value, context) => {
      const picture = asPicture(value)
      return context.random.float() < Math.fround(p) ? context.move(picture, { kind: 'flip', axis }) : picture
    }
  return { takes: 'image', randomGeometry: true, create }
}

export const randomHorizontalFlip = flipAlong('x')
export const randomVerticalFlip = flipAlong('y')
