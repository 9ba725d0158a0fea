import type { OpConfig } from './registry.js'
import { asPicture, withImageSize, type Op } from './pipeline/op.js'

function resizedSize({ size, maxSize }: OpConfig<'resize'>, height: number, width: number): [number, number] {
  if (typeof size !== 'number') return size
  let short = size
  let long = Math.trunc((size * Math.max(height, width)) / Math.min(height, width))
  if (maxSize !== undefined && long > maxSize)
    [short, long] = [Math.max(1, Math.trunc((maxSize * short) / long)), maxSize]
  return width <= height ? [long, short] : [short, long]
}

export const resize: Op<'resize'> = {
  takes: 'image',
  output(config, field) {
    if (typeof config.size !== 'number') return withImageSize(field, config.size)
    const [height, width] = field.shape.slice(-2)
    return withImageSize(field, height && width ? resizedSize(config, height, width) : [null, null])
  },
  create: (config) => (value, context) => {
    const picture = asPicture(value)
    const [height, width] = resizedSize(config, picture.height, picture.width)
    return context.move(picture, { kind: 'resize', width, height, filter: config.interpolation })
  },
}
