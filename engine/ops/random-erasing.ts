import { fillBox } from './picture/fill-box.js'
import { asPicture, opError, type Op } from './pipeline/op.js'
import { BOX_TRIES, drawSides } from './picture/random-box.js'

export const randomErasing: Op<'randomErasing'> = {
  takes: 'image',
  create({ p, scale, ratio, value: fill }) {
    const values = [fill].flat()
    return (value, { random }) => {
      const picture = asPicture(value)
      if (values.length !== 1 && values.length !== picture.channels) {
        throw opError(
          `"value" has ${values.length} entries for ${picture.channels} channels.\nGive one, or one a channel.`,
        )
      }
      if (!(random.float() < Math.fround(p))) return picture
      for (let attempt = 0; attempt < BOX_TRIES; attempt++) {
        const [height, width] = drawSides(random, picture.width * picture.height, scale, ratio)
        if (height >= picture.height || width >= picture.width) continue
        const top = random.below(picture.height - height + 1)
        const left = random.below(picture.width - width + 1)
        const image = picture.toTensor()
        fillBox(image, { left, top, width, height }, values)
        return image
      }
      return picture
    }
  },
}
