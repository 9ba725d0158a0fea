import { call } from '../codegen/literals.js'
import { bound } from '../codegen/python-code.js'
import { blend, luma, ownLevels, turnHue, type Planes } from './picture/colour.js'
import { defineOp } from './pipeline/op.js'

type Adjustment = (planes: Planes, channels: number, factor: number) => void

const adjustBrightness: Adjustment = (planes, channels, factor) => {
  blend(planes, planes.slice(0, planes.length / channels).fill(0), factor)
}

const adjustContrast: Adjustment = (planes, channels, factor) => {
  const grey = luma(planes, channels)
  let sum = 0
  for (let at = 0; at < grey.length; at++) sum += grey[at]
  blend(planes, grey.slice().fill(sum / grey.length + 0.5), factor)
}

const adjustSaturation: Adjustment = (planes, channels, factor) => {
  if (channels === 3) blend(planes, luma(planes, channels), factor)
}

const adjustHue: Adjustment = (planes, channels, factor) => {
  if (channels === 3) turnHue(planes, Math.trunc(factor * 255))
}

const ADJUSTMENTS = [adjustBrightness, adjustContrast, adjustSaturation, adjustHue]

/** The range to draw a factor from, or undefined when it is switched off and draws nothing. */
function rangeAround(neutral: number, amount: number | [number, number], floor: number): [number, number] | undefined {
  const [low, high] = typeof amount === 'number' ? [Math.max(floor, neutral - amount), neutral + amount] : amount
  return low === neutral && high === neutral ? undefined : [low, high]
}

export const colorJitter = defineOp({
  schema: ({ z, range }) => {
    const jitter = z.union([z.number().min(0), range(z.number().min(0))]).default(0)
    return z.strictObject({
      op: z.literal('colorJitter'),
      brightness: jitter,
      contrast: jitter,
      saturation: jitter,
      hue: z.union([z.number().min(0).max(0.5), range(z.number().min(-0.5).max(0.5))]).default(0),
    })
  },
  takes: 'image',
  spoilsMasks: true,
  create({ brightness, contrast, saturation, hue }) {
    const ranges = [
      ...[brightness, contrast, saturation].map((amount) => rangeAround(1, amount, 0)),
      rangeAround(0, hue, -1),
    ]
    return (picture, { random }) => {
      const { image, channels } = ownLevels(picture)
      const order = random.permutation(ADJUSTMENTS.length)
      const factors = ranges.map((range) => range && random.uniform(...range))
      for (const which of order) {
        const factor = factors[which]
        if (factor !== undefined) ADJUSTMENTS[which](image.data, channels, factor)
      }
      return image
    }
  },
  fixed: () => [],
  torch({ op, ...amounts }, { dtype }) {
    const code = call('transforms.ColorJitter', [], amounts)
    return { on: 'image', code: dtype === 'uint16' ? bound('images.on_16_bits', { op: code }) : code }
  },
  // With the schema's defaults it would change nothing.
  start: () => ({ brightness: 0.4, contrast: 0.4, saturation: 0.4 }),
})
