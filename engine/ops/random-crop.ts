import type { OpConfig } from './registry.js'
import { fillBox } from './picture/fill-box.js'
import { asPicture, opError, sizePair, withImageSize, type Op, type OpContext } from './pipeline/op.js'
import { Picture } from './picture/picture.js'

type Margins = [left: number, top: number, right: number, bottom: number]

function marginsOf(padding: OpConfig<'randomCrop'>['padding']): Margins {
  if (typeof padding === 'number') return [padding, padding, padding, padding]
  return padding.length === 2 ? [...padding, ...padding] : padding
}

function pad(
  picture: Picture,
  margins: Margins,
  { paddingMode: mode, fill }: OpConfig<'randomCrop'>,
  context: OpContext,
): Picture {
  if (margins.every((margin) => margin === 0)) return picture
  const [left, top, right, bottom] = margins
  const width = left + picture.width + right
  const height = top + picture.height + bottom
  const padded = context.move(picture, { kind: 'crop', left: -left, top: -top, width, height, mode })
  if (mode !== 'constant' || fill === 0) return padded
  // The kernel pads only with 0.
  const image = padded.toTensor()
  fillBox(image, { left: 0, top: 0, width, height: top }, [fill])
  fillBox(image, { left: 0, top: height - bottom, width, height: bottom }, [fill])
  fillBox(image, { left: 0, top: 0, width: left, height }, [fill])
  fillBox(image, { left: width - right, top: 0, width: right, height }, [fill])
  return Picture.fromTensor(image)
}

export const randomCrop: Op<'randomCrop'> = {
  takes: 'image',
  randomGeometry: true,
  output: ({ size }, field) => withImageSize(field, sizePair(size)),
  create(config) {
    const [height, width] = sizePair(config.size)
    const margins = marginsOf(config.padding)
    return (value, context) => {
      let picture = pad(asPicture(value), margins, config, context)
      if (config.padIfNeeded) {
        const shortfall: [number, number] = [Math.max(0, width - picture.width), Math.max(0, height - picture.height)]
        picture = pad(picture, marginsOf(shortfall), config, context)
      }
      if (picture.width < width || picture.height < height) {
        throw opError(
          `the image is ${picture.height}×${picture.width}, smaller than the ${height}×${width} crop.\n` +
            'Set "padIfNeeded" to true, or resize first.',
        )
      }
      // torchvision draws nothing when there is no choice.
      if (picture.width === width && picture.height === height) return picture
      const top = context.random.below(picture.height - height + 1)
      const left = context.random.below(picture.width - width + 1)
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant' })
    }
  },
}
