import { blend, luma, ownLevels, turnHue } from './picture/colour.js'
import type { Op } from './pipeline/op.js'

type Adjustment = (planes: Uint8Array, channels: number, factor: number) => void

const adjustBrightness: Adjustment = (planes, channels, factor) => {
  blend(planes, new Uint8Array(planes.length / channels), factor)
}

const adjustContrast: Adjustment = (planes, channels, factor) => {
  const grey = luma(planes, channels)
  const mean = grey.reduce((sum, level) => sum + level, 0) / grey.length
  blend(planes, new Uint8Array(grey.length).fill(mean + 0.5), factor)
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

export const colorJitter: Op<'colorJitter'> = {
  takes: 'image',
  create({ brightness, contrast, saturation, hue }) {
    const ranges = [
      ...[brightness, contrast, saturation].map((amount) => rangeAround(1, amount, 0)),
      rangeAround(0, hue, -1),
    ]
    return (value, { random }) => {
      const { image, channels } = ownLevels(value)
      const order = random.permutation(ADJUSTMENTS.length)
      const factors = ranges.map((range) => range && random.uniform(...range))
      for (const which of order) {
        const factor = factors[which]
        if (factor !== undefined) ADJUSTMENTS[which](image.bytes, channels, factor)
      }
      return image
    }
  },
}
