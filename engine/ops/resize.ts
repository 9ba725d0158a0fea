import { call } from '../codegen/literals.js'
import { unsupported } from '../codegen/python-code.js'
import { defineOp } from './pipeline/op.js'
import { torchInterpolation, withImageSize } from './pipeline/parameters.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const schema = ({ z, pixels, size, interpolation }: SchemaKit) =>
  z.strictObject({ op: z.literal('resize'), size, interpolation, maxSize: pixels.optional() })

function resizedSize({ size, maxSize }: ConfigOf<typeof schema>, height: number, width: number): [number, number] {
  if (typeof size !== 'number') return size
  let short = size
  let long = Math.trunc((size * Math.max(height, width)) / Math.min(height, width))
  if (maxSize !== undefined && long > maxSize)
    [short, long] = [Math.max(1, Math.trunc((maxSize * short) / long)), maxSize]
  return width <= height ? [long, short] : [short, long]
}

export const resize = defineOp({
  schema,
  takes: 'image',
  geometry: 'whole',
  output(config, field) {
    if (typeof config.size !== 'number') return withImageSize(field, config.size)
    const [height, width] = field.shape.slice(-2)
    return withImageSize(field, height && width ? resizedSize(config, height, width) : [null, null])
  },
  create: (config) => (picture, context) => {
    const [height, width] = resizedSize(config, picture.height, picture.width)
    return context.move(picture, { kind: 'resize', width, height, filter: config.interpolation })
  },
  torch({ size, interpolation, maxSize }) {
    const limit = typeof size === 'number' ? maxSize : undefined
    if (typeof size === 'number' && limit !== undefined && limit <= size) {
      throw unsupported('a "resize" whose "maxSize" is not above its "size"', 'Raise "maxSize"')
    }
    const keywords = { size, interpolation: torchInterpolation(interpolation), max_size: limit }
    return { on: 'image', code: call('v2.Resize', [], keywords) }
  },
  start: (field) => ({ size: field?.shape.at(-1) ?? 256 }),
})
